"""Random writes, decisions, deletes, restores and waiting, against a small model of the rules."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from governance import clock
from governance.actions import maintenance
from governance.queries import actors
from tests.support.world import World

SOURCES, KEYS, TEXTS = ("crm", "chat"), ("drink", "seat"), ("tea", "cocoa", "milk")


@dataclass
class Entry:
    id: str
    source: str
    key: str
    text: str
    status: str
    ends: datetime | None
    review: str | None = None
    removed_by: str | None = None  # only set if it was active then


class Store(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.now = World(), clock.now()
        self.clients = {name: self.world.client(name) for name in SOURCES}
        self.desk = self.clients["desk"] = self.world.client("desk", "reviewer")
        self.entries, self.record = [], Counter()

    def having(self, status, **same):
        return [
            each
            for each in self.entries
            if each.status == status and all(getattr(each, name) == value for name, value in same.items())
        ]

    @rule(
        source=st.sampled_from(SOURCES),
        key=st.sampled_from(KEYS),
        text=st.sampled_from(TEXTS),
        ttl=st.sampled_from([None, None, 7200]),
        knowingly=st.booleans(),
    )
    def write(self, source, key, text, ttl, knowingly):
        holders, ends = self.having("active", key=key), ttl and self.now + timedelta(seconds=ttl)
        named = holders if knowingly else []
        with clock.at(self.now):
            result = self.clients[source].write(
                text, key=key, ttl_seconds=ttl, supersedes=[e.id for e in named]
            )
        if twins := self.having("active", key=key, text=text):
            assert result["outcome"] == "duplicate"
            [twin] = [each for each in twins if each.id == result["memory"]["id"]]
            twin.ends = twin.ends and ends and max(twin.ends, ends)
        elif twins := self.having("pending", key=key, text=text, source=source):
            assert result["review"] in [each.review for each in twins]
        else:
            opposed = [each for each in holders if not (knowingly and each.source == source)]
            held = bool(opposed or self.having("rejected", key=key, text=text))
            assert result["outcome"] == ("quarantined" if held else "admitted")
            for each in [] if held else holders:
                each.status = "superseded"
            status = "pending" if held else "active"
            self.entries.append(
                Entry(result["memory"]["id"], source, key, text, status, ends, result["review"])
            )

    @precondition(lambda self: self.having("pending"))
    @rule(data=st.data(), choice=st.sampled_from(["new", "old", "both", "neither"]))
    def decide(self, data, choice):
        held = data.draw(st.sampled_from(self.having("pending")))
        rivals = self.having("active", key=held.key)
        with clock.at(self.now):
            self.desk.decide(held.review, choice).raise_for_status()
        held.status = "active" if choice in ("new", "both") else "rejected"
        for rival in rivals:
            rival.status = {"new": "superseded", "neither": "archived"}.get(choice, "active")
            rival.removed_by = "desk"
        others = {each.source for each in rivals} - {held.source}
        if choice != "both" and (others or (not rivals and choice != "new")):
            self.record[held.source, "wins" if choice == "new" else "losses"] += 1
            self.record.update((other, "wins" if choice == "old" else "losses") for other in others)

    @precondition(lambda self: self.entries)
    @rule(data=st.data(), actor=st.sampled_from([*SOURCES, "desk"]))
    def delete(self, data, actor):
        entry = data.draw(st.sampled_from(self.entries))
        allowed = actor in (entry.source, "desk") and entry.status in ("active", "pending", "archived")
        with clock.at(self.now):
            assert self.clients[actor].post(f"/memories/{entry.id}/delete").is_success == allowed
        if allowed:
            by_another = entry.status == "archived" and entry.removed_by != actor
            entry.removed_by = None if entry.status == "pending" else "desk" if by_another else actor
            entry.status = "deleted"

    @precondition(lambda self: self.having("deleted") or self.having("archived"))
    @rule(data=st.data(), actor=st.sampled_from([*SOURCES, "desk"]))
    def restore(self, data, actor):
        entry = data.draw(st.sampled_from(self.having("deleted") + self.having("archived")))
        allowed = (
            entry.removed_by is not None
            and (actor == "desk" or actor == entry.source == entry.removed_by)
            and not (entry.ends and entry.ends <= self.now)
            and not self.having("active", key=entry.key, text=entry.text)
        )
        with clock.at(self.now):
            assert self.clients[actor].post(f"/memories/{entry.id}/restore").is_success == allowed
            reviews = {each["memory"]["id"]: each["id"] for each in self.desk.items("/reviews")}
        if allowed:
            held = self.having("active", key=entry.key) or self.having(
                "rejected", key=entry.key, text=entry.text
            )
            entry.status, entry.review = "pending" if held else "active", reviews.get(entry.id)

    @rule(hours=st.sampled_from([1, 24 * 40]), worker_runs=st.booleans())
    def wait(self, hours, worker_runs):
        self.now += timedelta(hours=hours)
        for each in self.having("active") + self.having("pending"):
            if each.ends and each.ends <= self.now:
                each.status = "expired"
        if worker_runs:
            with clock.at(self.now):
                maintenance.record_expiries(actor=actors.system(self.world.tenant))

    @invariant()
    def the_store_agrees(self):
        with clock.at(self.now):
            stored = {each["id"]: each["status"] for each in self.desk.items("/memories", status="any")}
            assert stored == {each.id: each.status for each in self.entries}
            for key in KEYS:
                assert self.clients["crm"].live(key) == sorted(e.text for e in self.having("active", key=key))
            sources = self.desk.items("/sources")
        record = Counter(
            {(each["name"], count): each[count] for each in sources for count in ("wins", "losses")}
        )
        assert record == self.record


def test_the_store_follows_the_model(installed):
    seeded = settings(
        max_examples=15,
        stateful_step_count=35,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Store, settings=seeded)
