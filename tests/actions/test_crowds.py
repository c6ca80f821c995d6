"""A key with many holders, a statement that many make, and a memory replaced many times."""

import pytest

from governance import limits
from governance.models import Memory
from governance.queries import neighbours
from governance.storage import records
from tests.support.api import codes
from tests.support.counting import statements, watch

pytestmark = pytest.mark.usefixtures("rules_alone")
HOLDERS = 150
MANUAL = {"key": "notes", "arbitration": "manual"}


def memories_opened(monkeypatch):
    return watch(monkeypatch, records, "_open", lambda row, *_: isinstance(row, Memory))


@pytest.fixture
def holders(world, crm):
    world.set_policy(conflict="keep_both")
    results = crm.write_all([{"text": f"Note {number}", "key": "notes"} for number in range(HOLDERS)])
    return [each["memory"]["id"] for each in results]


def test_joining_a_crowded_key_opens_only_its_newest_holders(chat, holders, monkeypatch):
    opened = memories_opened(monkeypatch)
    chat.admit("One more", key="notes")
    assert sum(opened.locked) == neighbours.HOLDERS_JOINED
    assert chat.write("Note 0", key="notes")["memory"]["id"] == holders[0]


def test_a_holder_too_old_to_be_read_is_still_no_contradiction(world, crm):
    world.set_policy(conflict="keep_both")
    crm.admit("Pays for 12 seats", key="notes")
    crm.write_all([{"text": f"Note {number}", "key": "notes"} for number in range(HOLDERS)])
    crm.admit("Pays for 15 seats", key="notes")


def test_replies_show_a_few_holders_and_a_decision_covers_all(chat, reviewer, holders):
    few = limits.RIVALS_SHOWN
    held = chat.write("The only note", **MANUAL)
    reserved = chat.post("/reservations", key="notes").json()
    assert [e["id"] for e in held["current"]] == [e["id"] for e in reserved["current"]] == holders[-few:]
    [review] = reviewer.items("/reviews")
    assert (len(review["rivals"]), review["rival_count"]) == (few, HOLDERS)
    decided = reviewer.decide(held["review"], "new").json()
    assert (len(decided["rivals"]), decided["rival_count"]) == (few, HOLDERS)
    assert chat.live("notes") == ["The only note"]


@pytest.mark.parametrize(("spaces", "shown"), [(15_000, 2), (limits.EVIDENCE, 1)])
def test_large_holders_are_shown_as_far_as_they_fit(world, crm, chat, spaces, shown):
    world.set_policy(conflict="keep_both")
    for text in ("Is tall.", "Is kind.", "Is late."):
        crm.admit(text, key="notes", evidence=text.ljust(spaces), metadata={"padding": " " * 15_000})
    held = chat.write("The only note", **MANUAL)
    [review] = chat.items("/reviews")
    assert (len(held["current"]), len(review["rivals"]), review["rival_count"]) == (shown, shown, 3)
    assert held["current"][-1]["text"] == "Is late."


@pytest.mark.parametrize("way", ["reservation", "own_updates"])
def test_a_write_that_replaces_holders_meets_them_all_beside_one_that_joins(world, crm, holders, way):
    write = {"text": "The only note", "key": "notes"}
    if way == "reservation":
        write["reservation"] = crm.post("/reservations", key="notes").json()["token"]
    else:
        world.set_policy(own_updates="supersede")
    crm.write_all([write, {"text": "Tried", "key": "notes", "dry_run": True}])
    assert crm.live("notes") == ["The only note"]


def test_a_note_of_many_statements_opens_a_bounded_number_and_still_finds_a_clash(crm, monkeypatch):
    names = [f"{first} {last}" for first in ("Ida", "Noor", "Omar", "Kito") for last in "BCDFGHJK"]
    said = [f"{name}rovik pays for 12 seats." for name in names]
    crm.write_all([{"text": text, "key": f"{copy} {text}"} for text in said for copy in range(16)])
    opened = memories_opened(monkeypatch)
    note = " ".join(said[:-1]) + " " + said[-1].replace("12", "15")
    result = crm.write(note, subjects=[f"{name}rovik" for name in names])
    assert set(codes(result)) == {"contradiction"}
    assert 0 < sum(opened.locked) <= neighbours.MOST_CANDIDATES


def test_the_queue_costs_the_same_however_often_a_rival_was_replaced(world, crm, chat, reviewer, monkeypatch):
    world.set_policy(source="crm", own_updates="supersede")
    first = crm.admit("Draft 0", key="draft")
    assert chat.write("Mine", supersedes=[first])["outcome"] == "quarantined"
    opened, costs = memories_opened(monkeypatch), []
    for drafts in (range(1, 3), range(3, 200)):
        crm.write_all([{"text": f"Draft {number}", "key": "draft"} for number in drafts])
        before = opened.total
        with statements() as run:
            [review] = reviewer.items("/reviews")
        assert [each["text"] for each in review["rivals"]] == [f"Draft {drafts[-1]}"]
        costs.append((sum(Memory._meta.db_table in each for each in run), opened.total - before))
    assert costs[0] == costs[1]


def test_a_loop_of_replacements_ends(world, crm, chat, reviewer):
    world.set_policy(source="crm", own_updates="supersede")
    first = crm.admit("Draft 0", key="draft")
    chat.write("Mine", supersedes=[first])
    second = crm.admit("Draft 1", key="draft")
    Memory.objects.filter(uid=second).update(status="superseded", superseded_by=first)
    assert reviewer.items("/reviews")[0]["rivals"] == []
