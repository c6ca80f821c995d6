"""One program runs on the real mem0 and on the adapter, and must see the same."""

import asyncio
import inspect
from datetime import UTC, datetime, timedelta

import mem0
import pytest

from governance.clients.mem0 import AsyncMemory, Memory

INES, OMAR = {"user_id": "ines"}, {"user_id": "omar"}


def plain(value, name=None):
    """Ids, times and scores differ, so only their kind is kept. mem0 lists in no order."""
    if name in ("id", "memory_id", "score") and value is not None:
        return type(value).__name__
    if name in ("created_at", "updated_at") and value:
        return datetime.fromisoformat(value).utcoffset()
    if isinstance(value, dict):
        return {key: plain(each, key) for key, each in value.items()}
    if isinstance(value, list):
        items = [plain(each) for each in value]
        return sorted(items, key=lambda item: repr(sorted(item.items()))) if name == "results" else items
    return value


@pytest.fixture
def same(ours, theirs):
    def compare(program):
        expected = [plain(each) for each in program(theirs)]
        assert [plain(each) for each in program(ours)] == expected
        return expected

    return compare


def keep(memory, text, **options):
    return memory.add(text, infer=False, **options)["results"][0]["id"]


def texts(reply):
    return sorted(each["memory"] for each in reply["results"])


def a_memorys_life(memory):
    said = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Keeps bees", "name": "Ines"},
        {"role": "assistant", "content": "Suggested a smoker"},
    ]
    yield (added := memory.add(said, infer=False, metadata={"topic": "hobby", "user_id": "omar"}, **INES))
    bees = added["results"][0]["id"]
    yield (first := memory.get(bees))
    yield memory.search("bees", filters=INES, top_k=1)
    yield memory.update(bees, "Keeps wasps")
    yield memory.update(bees, metadata={"sure": True, "user_id": "omar", "agent_id": "other"})
    yield memory.update(memory_id=bees, data="Keeps bees")
    yield (last := memory.get(bees))
    yield (
        last["id"] == bees,
        last["created_at"] == first["created_at"],
        last["updated_at"] > first["updated_at"],
    )
    yield memory.get_all(filters=INES)
    yield memory.get_all(filters=OMAR)
    yield memory.delete(bees)
    yield memory.get(bees)
    yield (history := memory.history(bees))
    yield {each["memory_id"] for each in history} == {bees}
    yield memory.delete_all(**INES)
    yield memory.get_all(filters=INES)


def test_a_memorys_life(same):
    assert [each["event"] for each in same(a_memorys_life)[12]] == ["ADD", *["UPDATE"] * 3, "DELETE"]


def test_the_async_twins(ours, model, tmp_path):
    class Awaited:
        def __init__(self, memory):
            self.memory = memory

        def __getattr__(self, name):
            return lambda *args, **kwargs: asyncio.run(getattr(self.memory, name)(*args, **kwargs))

    store = {"provider": "qdrant", "config": {"path": str(tmp_path / "qdrant")}}
    config = {"vector_store": store, "history_db_path": ":memory:"}
    seen = []
    for kind in (mem0.AsyncMemory, AsyncMemory):
        memory = kind.from_config(config)
        seen.append([*map(plain, a_memorys_life(Awaited(memory)))])
        seen[-1].append(plain(Awaited(memory).add("I live in Porto.", **INES)))
        memory.close()
    assert seen[0] == seen[1]


def test_the_model_gets_mem0s_prompts_and_its_extractions_are_kept(same, model):
    def program(memory):
        model.prompts.clear()
        turn = [{"role": "user", "content": "I live in Austin."}, {"role": "assistant", "content": "Nice."}]
        yield memory.add(turn, metadata={"channel": "web"}, **INES)
        yield memory.add("I live in Austin. I own a kayak.", prompt="Only facts.", **INES)
        yield memory.add("Hello", **OMAR)
        yield memory.add({"role": "user", "content": "I am vegan."}, agent_id="chef")
        yield memory.get_all(filters=INES)
        yield [*model.prompts]

    seen = same(program)
    assert texts(seen[4]) == ["User lives in Austin", "User owns a kayak"]
    assert "User lives in Austin" in seen[5][1][1]["content"]
    assert "Nice." in seen[5][1][1]["content"]


def test_users_agents_and_runs(same):
    owners = [
        INES,
        {"user_id": "Ines"},
        {"user_id": 7},
        {"user_id": "a.b/c%20é"},
        {"user_id": "agent:chef"},
        INES | {"agent_id": "coach"},
        INES | {"agent_id": "tutor"},
        INES | {"agent_id": "tutor", "run_id": "r1"},
        {"agent_id": "chef"},
        {"agent_id": "chef", "run_id": "r2"},
        {"run_id": "r2"},
        {"run_id": "ines"},
    ]

    def program(memory):
        for each in owners:
            yield memory.get(keep(memory, "Likes tea", **each))
        for doomed in ({"run_id": "none"}, {"agent_id": "tutor"}, {"run_id": "r2"}, INES):
            memory.delete_all(**doomed)
            for each in owners:
                yield memory.get_all(filters=each)
                yield memory.search("tea", filters=each)

    assert len(same(program)[len(owners)]["results"]) == 4


def test_filters(same):
    stored = {
        "Trip to Rome": {"kind": "city", "days": 3, "with": ["Ana", "Bo"], "on": "2026-03-01", "paid": True},
        "Trip to Oslo": {"kind": "city", "days": 10, "on": "2026-07-01T10:00:00+02:00", "car": {"seats": 4}},
        "Trip to the Alps": {"kind": "high hills", "days": 1, "paid": False},
        "Trip undecided": {},
    }
    filters = [
        {"kind": "city"},
        {"kind": "*"},
        {"kind": ["city", "sea"]},
        {"with": "Bo"},
        {"paid": True},
        {"car.seats": 4},
        {"kind": {"eq": "city"}, "days": {"gt": 3}},
        {"kind": {"ne": "city"}},
        {"kind": {"in": ["high hills"]}},
        {"kind": {"nin": ["high hills"]}},
        {"kind": {"contains": "hills"}},
        {"days": {"gte": 1, "lt": 10}},
        {"on": {"gte": "2026-04-01"}},
        {"AND": [{"kind": "city"}, {"days": {"lte": 3}}]},
        {"OR": [{"days": 1}, {"days": 10}, {"user_id": "omar"}]},
        {"NOT": [{"kind": "city"}]},
    ]

    def program(memory):
        keep(memory, "Trip to Lima", metadata={"kind": "city"}, **OMAR)
        for text, metadata in stored.items():
            keep(memory, text, metadata=metadata, **INES)
        for each in filters:
            yield texts(memory.get_all(filters=INES | each))
            yield texts(memory.search("trip", filters=INES | each))
        for days in (1, 3, 10):  # two of these are not the best before the filter
            yield texts(memory.search("trip", filters=INES | {"days": days}, top_k=1))
        yield [len(memory.get_all(filters=INES, top_k=size)["results"]) for size in (1, 3)]

    assert all(same(program))


def test_the_last_day_is_included(same):
    today = datetime.now(UTC).date()

    def program(memory):
        keep(memory, "Has a voucher", expiration_date=today, **INES)
        keep(memory, "Had a cold", expiration_date=str(today - timedelta(1)), **INES)
        yield memory.update(keep(memory, "Owes a fee", expiration_date=today, **INES), expiration_date=None)
        yield memory.get_all(filters=INES)

    assert texts(same(program)[1]) == ["Has a voucher", "Owes a fee"]


def test_bad_input_raises_the_same_errors(same):
    unknown = "6f1c1f0e-5b0a-4c55-9d55-0d1c5f6b7a88"
    calls = [
        lambda m: m.add("Likes tea"),
        lambda m: m.add(7, **INES),
        lambda m: m.add("Likes tea", user_id="two words"),
        lambda m: m.add("Likes tea", expiration_date="soon", **INES),
        lambda m: m.add("Likes tea", memory_type="other", **INES),
        lambda m: m.search("tea"),
        lambda m: m.search("tea", **INES),
        lambda m: m.search(" ", filters=INES),
        lambda m: m.search("tea", filters=INES, threshold=2),
        lambda m: m.search("tea", filters=INES | {"days": {"gt": 1, "near": 2}}),
        lambda m: m.get_all(filters={"kind": "city"}),
        lambda m: m.get_all(filters={"user_id": ""}),
        lambda m: m.get_all(filters=INES, top_k=-1),
        lambda m: m.update(unknown),
        lambda m: m.update(unknown, "Likes tea"),
        lambda m: m.delete(unknown),
        lambda m: m.delete_all(),
    ]

    def program(memory):
        for call in calls:
            with pytest.raises((ValueError, mem0.exceptions.ValidationError)) as raised:
                call(memory)
            yield raised.type
        yield memory.get(unknown), memory.history(unknown)

    same(program)


def test_every_public_call_takes_mem0s_arguments():
    for name, theirs in inspect.getmembers(mem0.Memory, inspect.isfunction):
        if not name.startswith("_"):
            wanted, taken = (
                [(each.kind, each.name) for each in inspect.signature(call).parameters.values()]
                for call in (theirs, getattr(Memory, name))
            )
            assert taken[1:] == wanted[1:], name  # without self


def test_an_update_that_changes_nothing_succeeds(same):
    def program(memory):
        bees = keep(memory, "Keeps bees", **INES)
        for _ in range(3):
            yield memory.update(bees, "Keeps wasps")
        yield memory.get(bees)

    same(program)
