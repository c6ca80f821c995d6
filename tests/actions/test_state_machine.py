"""Random writes, decisions, edits, undos, removals, rollbacks and waiting, against a small model."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import combinations

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from governance import clock
from governance.actions import maintenance
from governance.models import Memory
from governance.queries import actors
from governance.queries.verify import verify_tenant
from tests.support.world import World

SOURCES = ("crm", "chat")
# By key. The texts that have none contradict each other, so they too compete for one place.
TEXTS = {
    "drink": ("tea", "cocoa", "milk"),
    None: ("Noor Sato lives in Porto.", "Noor Sato does not live in Porto."),
}
seen = Counter()  # what the runs came across, so that the test cannot pass by avoiding it


@dataclass(eq=False)
class Entry:
    id: str
    source: str
    key: str | None
    text: str
    stored: datetime
    ends: datetime | None
    review: str | None = None
    status: str = ""
    admitted: bool = False
    moved: datetime | None = None
    moved_by: str = ""
    was: str = ""  # its status before that move
    removed_by: str = ""
    superseded_by: "Entry | None" = None
    rolled_back: bool = False  # since it was last active
    revision: int = 0


@dataclass(eq=False)
class Decided:
    review: str
    before: dict[Entry, Entry]
    rivals: list[Entry]
    record: Counter


class Store(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.now = World(), clock.now()
        self.clients = {name: self.world.client(name) for name in SOURCES}
        self.desk = self.clients["desk"] = self.world.client("desk", "reviewer")
        self.admin = self.world.client("ops", "admin")
        self.entries, self.decided, self.record = [], [], Counter()
        self.moments, self.kept_together = [], set()

    def having(self, status, **same):
        return [
            each
            for each in self.entries
            if each.status == status and all(getattr(each, name) == value for name, value in same.items())
        ]

    def move(self, entry, status, by):
        entry.was, entry.status, entry.moved, entry.moved_by = entry.status, status, self.now, by
        entry.revision += 1
        if status in ("active", "pending"):
            entry.admitted, entry.removed_by, entry.superseded_by = status == "active", "", None
        if status == "active":
            entry.rolled_back = False

    def supersede(self, entries, heir):
        for each in entries:
            self.move(each, "superseded", "")
            each.superseded_by = heir

    def has_lapsed(self, entry):
        return bool(entry.ends and entry.ends <= self.now)

    def post(self, client, path, **body):
        with clock.at(self.now):
            return client.post(path, **body)

    def read_reviews(self):
        with clock.at(self.now):
            reviews = {each["memory"]["id"]: each["id"] for each in self.desk.items("/reviews")}
        for each in self.having("pending"):
            each.review = reviews[each.id]

    @initialize(data=st.data())
    def start_with_disputes(self, data):
        for key in TEXTS:
            for source in SOURCES * 2:
                self.write(data, source, key, ttl=None, knowingly=False)
                self.tick()

    def tick(self):
        self.moments.append(self.now)
        self.now += timedelta(milliseconds=1)

    @rule(
        data=st.data(),
        source=st.sampled_from(SOURCES),
        key=st.sampled_from(list(TEXTS)),
        ttl=st.sampled_from([None, None, None, 7200]),
        knowingly=st.booleans(),
    )
    def write(self, data, source, key, ttl, knowingly):
        text, ends = data.draw(st.sampled_from(TEXTS[key])), ttl and self.now + timedelta(seconds=ttl)
        holders = self.having("active", key=key)
        named = [each.id for each in holders if knowingly and each.text != text]
        with clock.at(self.now):
            result = self.clients[source].write(text, key=key, ttl_seconds=ttl, supersedes=named)
        if twins := self.having("active", key=key, text=text):
            [twin] = twins
            assert (result["outcome"], result["memory"]["id"]) == ("duplicate", twin.id)
            if twin.ends and (not ends or ends > twin.ends):
                twin.ends, twin.revision = ends, twin.revision + 1
        elif twins := self.having("pending", key=key, text=text, source=source):
            assert result["review"] in [each.review for each in twins]
        else:
            opposed = [each for each in holders if not (knowingly and each.source == source)]
            held = bool(opposed or self.having("rejected", key=key, text=text))
            assert result["outcome"] == ("quarantined" if held else "admitted")
            entry = Entry(result["memory"]["id"], source, key, text, self.now, ends, result["review"])
            self.entries.append(entry)
            self.move(entry, "pending" if held else "active", source)
            self.supersede([] if held else holders, entry)

    @precondition(lambda self: self.having("pending"))
    @rule(data=st.data(), choice=st.sampled_from(["edit", "new", "both", "old", "neither"]))
    def decide(self, data, choice):
        held = data.draw(st.sampled_from([*self.having("pending")]))
        text = data.draw(st.sampled_from(TEXTS[held.key])) if choice == "edit" else None
        with clock.at(self.now):
            reply = self.desk.decide(held.review, choice, text=text)
        if held.source == "desk":
            assert reply.json()["code"] == "own_write"
            return
        reply.raise_for_status()
        seen[choice] += 1
        rivals = self.having("active", key=held.key)
        revisions = {each: replace(each) for each in [held, *rivals]}
        if choice == "edit":
            heir = Memory.objects.get(uid=held.id).superseded_by
            edited = Entry(heir, "desk", held.key, text, self.now, held.ends)
            revisions[edited] = replace(edited, status="deleted")
            self.entries.append(edited)
            self.move(edited, "active", "desk")
            self.supersede([held, *rivals], edited)
        else:
            self.settle(held, rivals, choice)
        before = {each: was for each, was in revisions.items() if each.revision != was.revision}
        self.decided.append(Decided(held.review, before, rivals, self.earned(held, rivals, choice)))
        self.record += self.decided[-1].record

    def settle(self, held, rivals, choice):
        twins = [each for each in rivals if each.text == held.text]
        if choice in ("old", "neither"):
            self.move(held, "rejected", "desk")
            for each in rivals if choice == "neither" else ():
                self.move(each, "archived", "")
                each.removed_by = "desk"
        elif choice == "both" and any(
            not each.ends or (held.ends and held.ends <= each.ends) for each in twins
        ):
            self.supersede([held], twins[0])
        else:
            self.move(held, "active", "desk")
            self.supersede(rivals if choice == "new" else twins, held)
            self.kept_together |= {frozenset({held, each}) for each in rivals if choice == "both"}

    def earned(self, held, rivals, choice):
        opposed = [each for each in rivals if choice == "neither" or each.text != held.text]
        others = {each.source for each in opposed} - {held.source}
        if choice in ("both", "edit") or not (others or (not rivals and choice != "new")):
            return Counter()
        theirs = [(other, "wins" if choice == "old" else "losses") for other in others]
        earned = [(held.source, "wins" if choice == "new" else "losses"), *theirs]
        return Counter(each for each in earned if each[0] != "desk")  # which judges its own rewrite

    def undoable(self):
        return [each for each in self.decided if not any(map(self.has_lapsed, each.before))]

    @precondition(lambda self: self.undoable())
    @rule(data=st.data())
    def undo(self, data):
        decided = data.draw(st.sampled_from(self.undoable()))
        known, key = [*decided.before, *decided.rivals], next(iter(decided.before)).key
        returning = [each for each, was in decided.before.items() if was.status == "active"]
        newer = [each for each in self.having("active", key=key) if each not in known]
        allowed = all(each.revision == was.revision + 1 for each, was in decided.before.items()) and not any(
            each.rolled_back or any(key or other.text == each.text for other in newer) for each in returning
        )
        assert self.post(self.desk, f"/reviews/{decided.review}/undo").is_success == allowed
        seen["undone"] += allowed
        if not allowed:
            return
        for each, was in decided.before.items():
            rejected = self.having("rejected", key=key, text=each.text)
            if each in returning and (
                newer or any(e not in known and e.moved > each.moved for e in rejected)
            ):
                self.move(each, "pending", "desk")
            else:
                self.move(each, was.status, "desk")
                each.admitted, each.removed_by, each.revision = was.admitted, was.removed_by, was.revision
        self.decided.remove(decided)
        self.record -= decided.record
        self.read_reviews()

    @precondition(lambda self: self.entries)
    @rule(data=st.data(), actor=st.sampled_from([*SOURCES, "desk"]))
    def delete(self, data, actor):
        entry = data.draw(st.sampled_from([*self.entries]))
        allowed = actor in (entry.source, "desk") and entry.status in ("active", "pending", "archived")
        assert self.post(self.clients[actor], f"/memories/{entry.id}/delete").is_success == allowed
        if allowed:
            entry.removed_by = actor if entry.status == "active" or entry.removed_by == actor else ""
            self.move(entry, "deleted", actor)

    @precondition(lambda self: self.having("deleted") or self.having("archived"))
    @rule(data=st.data(), actor=st.sampled_from([*SOURCES, "desk"]))
    def restore(self, data, actor):
        entry = data.draw(st.sampled_from(self.having("deleted") + self.having("archived")))
        allowed = (
            entry.admitted
            and (entry.removed_by == actor if actor == entry.source else actor == "desk")
            and not (entry.rolled_back or self.has_lapsed(entry))
            and not self.having("active", key=entry.key, text=entry.text)
        )
        assert self.post(self.clients[actor], f"/memories/{entry.id}/restore").is_success == allowed
        if allowed:
            held = self.having("active", key=entry.key) + self.having(
                "rejected", key=entry.key, text=entry.text
            )
            self.move(entry, "pending" if held else "active", actor)
            self.read_reviews()

    @precondition(lambda self: len(self.entries) > 1)
    @rule(data=st.data(), source=st.sampled_from(SOURCES))
    def roll_back(self, data, source):
        """The model says what must move and what may. The invariants say where that must not lead."""
        self.wait(0, worker_runs=True)
        since = data.draw(st.sampled_from(self.moments[::-1]))
        asked = {"path": f"/sources/{source}/rollback", "since": clock.rfc3339(since)}
        preview = self.post(self.admin, **asked, dry_run=True).json()
        assert self.post(self.admin, **asked).json() == preview
        done = {name: {each for each in self.entries if each.id in ids} for name, ids in preview.items()}
        window = {each for each in self.entries if each.source == source and each.stored >= since}
        in_use = window.intersection(self.having("active") + self.having("pending"))
        moved = {each for each in self.entries if each.moved_by == source and each.moved >= since}
        assert in_use <= done["withdrawn"] <= in_use | moved
        back = done["restored"] | done["held"]
        assert all(each.status == "superseded" or each in moved for each in back)
        assert not back & window
        due = [each for each in self.having("superseded", admitted=True) if each.superseded_by in in_use]
        due += [each for each in moved if (each.was, each.status) == ("active", "deleted")]
        for each in window:
            each.rolled_back = True
        for each in set().union(*done.values()):
            row = Memory.objects.get(uid=each.id)
            self.move(each, row.status, "ops")
            each.admitted, each.removed_by = row.admitted, row.removed_by
        for each in due:
            if not (each in back or each.rolled_back or self.has_lapsed(each)):
                assert self.having("active", key=each.key, text=each.text)
        seen.update(name for name in done if done[name])
        self.read_reviews()

    @rule(hours=st.sampled_from([1, 24 * 40]), worker_runs=st.booleans())
    def wait(self, hours, worker_runs):
        self.now += timedelta(hours=hours)
        for each in self.having("active") + self.having("pending"):
            if self.has_lapsed(each):
                each.status = "expired"
        if worker_runs:
            with clock.at(self.now):
                maintenance.record_expiries(actor=actors.system(self.world.tenant))

    @invariant()
    def the_store_agrees(self):
        with clock.at(self.now):
            stored = {each["id"]: each["status"] for each in self.desk.items("/memories", status="any")}
            assert stored == {each.id: each.status for each in self.entries}
            holding = sorted(each.text for each in self.having("active", key="drink"))
            assert self.clients["crm"].live("drink") == holding
            sources = self.desk.items("/sources")
        record = Counter(
            {(each["name"], count): each[count] for each in sources for count in ("wins", "losses")}
        )
        assert record == self.record
        self.tick()

    @invariant()
    def rivals_are_active_together_only_if_a_person_kept_both(self):
        for key in TEXTS:
            for one, other in combinations(self.having("active", key=key), 2):
                assert one.text != other.text
                assert frozenset({one, other}) in self.kept_together

    def teardown(self):
        verify_tenant(self.world.tenant)


def test_the_store_follows_the_model(installed):
    seeded = settings(
        max_examples=20,
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Store, settings=seeded)
    assert all(seen[each] for each in ("edit", "undone", "withdrawn")), seen
