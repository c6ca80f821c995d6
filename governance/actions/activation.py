"""May this memory become active? Writes, decisions, edits, restores, undos and rollbacks all ask `check`.

`Change.record` refuses to make a memory active that was not checked under the same lock. Loading an export
goes round both: it puts back a state that was judged when it was made, into an empty tenant.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews.open import add_findings, open_review
from governance.models import EventType, Memory, Note, Status
from governance.queries import changes, markers, unseal
from governance.queries.neighbours import Lookups, Neighbours
from governance.rules.policy import Settings
from governance.rules.reasons import Reason, codes_of
from governance.storage import sql, terms

MOST_NAMED = 16
REJECTED_BEFORE = Reason("previously_rejected", "A person has rejected this text before.")
NOT_JUDGED = Reason("not_judged", "Its scope kept changing, and the models could not keep up.")


def key_conflict(holder: Memory) -> Reason:
    return Reason("key_conflict", f"Another text, from {holder.source.name}, holds this place.", other=holder)


@dataclass(slots=True)
class Obstacles:
    """All that stands against one memory. Policy, or the person who asked, says what follows."""

    erased: Reason | None  # it names someone who was erased, and nobody has allowed that
    twins: list[Memory]  # active, and saying the same
    holders: list[Memory]  # of its key
    rejected: list[Memory]  # the same text, turned down by a person
    opposed: list[Reason]  # one for each active memory that it contradicts
    judged: bool

    def contradictions(self, but: Collection[str] = ()) -> list[Reason]:
        found = [each for each in self.opposed if each.other and each.other.uid not in but]
        return found[:MOST_NAMED] + ([] if self.judged else [NOT_JUDGED])

    def without(self, uids: Collection[str]) -> "Obstacles":
        return replace(
            self,
            twins=[each for each in self.twins if each.uid not in uids],
            holders=[each for each in self.holders if each.uid not in uids],
            rejected=[each for each in self.rejected if each.uid not in uids],
            opposed=[each for each in self.opposed if each.other and each.other.uid not in uids],
        )


class Activation:
    """Reads what stands against some memories, under the lock, in a fixed number of queries."""

    def __init__(self, change: Change, comparison: Comparison, lookups: Sequence[Lookups]) -> None:
        self._change, self._comparison = change, comparison
        self.neighbours = Neighbours(lookups, change.now)
        memories = [each.memory for each in lookups]
        self.erased = markers.erased_in(memories, change.tenant, change.head.marker_lengths)  # field by uid
        self._allowed = changes.erasure_overridden([e for e in memories if e.id and e.uid in self.erased])
        self._current: dict[str, Memory] = {}
        self._returned: set[str] = set()

    @classmethod
    def of(cls, change: Change, comparison: Comparison, lookups: Sequence[Lookups]) -> "Activation":
        made = cls(change, comparison, lookups)
        made.confirm([each.memory for each in lookups])
        return made

    def confirm(self, memories: Sequence[Memory]) -> None:
        """Bring the models' findings up to date. It may end the transaction, for `Comparison.run`."""
        self._comparison.confirm(self._change, memories)
        found = {other.id for each in memories for other, _ in self._comparison.outdated_by(each) or ()}
        for row in unseal.memories(sql.by_id(Memory, found - {None})):
            self._current[row.uid] = self.neighbours.shared(row)

    def check(self, of: Lookups) -> Obstacles:
        """The one check. It makes no query."""
        memory, neighbours = of.memory, self.neighbours
        by_model, opposed = self._comparison.outdated_by(memory), dict[str, Reason]()
        standing = [(self._current.get(other.uid), update) for other, update in by_model or ()]
        if of.fellows and not self._comparison.judge:
            standing += neighbours.lookalikes(of)
        for other, update in [*neighbours.contradicted(of), *standing]:  # a rule's proof comes first
            if other and other.status_at(self._change.now) == Status.ACTIVE:
                opposed.setdefault(other.uid, replace(update, other=other))
        erased = None
        if (field := self.erased.get(memory.uid)) and memory.id not in self._allowed:
            erased = Reason(
                "previously_erased", f"Someone who was erased is named in its {field}.", field=field
            )
        self._change.checked.add(memory.uid)
        return Obstacles(
            erased,
            twins=neighbours.duplicates(of),
            holders=neighbours.holders(of),
            rejected=neighbours.rejected(of),
            opposed=list(opposed.values()),
            judged=by_model is not None,
        )

    def remember(self, memory: Memory, memory_terms: Collection[int]) -> None:
        """Let those that come later in this transaction meet it."""
        self.neighbours.remember(memory, memory_terms)
        self._current[memory.uid] = memory

    def since_it_left(self, memory: Memory, found: Obstacles) -> Obstacles:
        """For a memory whose removal is taken back: what it stood beside then is no obstacle now."""
        others = [*found.holders, *(each.other for each in found.opposed if each.other)]
        if not (others or found.rejected):
            return found
        came, left = changes.last_activated([memory, *others]), changes.last_deactivated([memory, *others])
        start, end = came.get(memory.id, 0), left.get(memory.id, 0)
        beside = {
            other.uid
            for other in others
            if came.get(other.id, end) < end
            and (other.uid not in self._returned or left.get(other.id, 0) > start)
        }
        rejected_at = changes.last_rejected(found.rejected)
        beside.update(each.uid for each in found.rejected if rejected_at.get(each.id, end) < end)
        return replace(found.without(beside), twins=found.twins)

    def reasons_to_wait(self, memory: Memory, found: Obstacles) -> list[Reason]:
        """For a memory that returns. No policy lets it displace another, so a person decides."""
        reasons = [found.erased] if found.erased else []
        reasons += [key_conflict(holder) for holder in found.holders[-MOST_NAMED:]]
        reasons += [REJECTED_BEFORE] if found.rejected else []
        contradictions = found.contradictions()
        if reasons or must_wait(contradictions, self._change.actor.policy.for_source(memory.source.name)):
            return reasons + contradictions
        return []

    def bring_back(self, memory: Memory, found: Obstacles, note: Note | None) -> None:
        """Make a removed memory active, or hold it. The caller has seen to `found.twins`."""
        change = self._change
        memory.removed_by = memory.superseded_by = ""
        if reasons := self.reasons_to_wait(memory, found):
            memory.admitted = False
            review, codes = open_review(change, memory, reasons), codes_of(reasons)
            change.move(memory, Status.PENDING, EventType.RESTORED, review=review, note=note, codes=codes)
        else:
            add_findings(change, memory, found.contradictions())
            change.move(memory, Status.ACTIVE, EventType.RESTORED, note=note)
            self._returned.add(memory.uid)
            self.remember(memory, terms.of(memory))


def must_wait(contradictions: Sequence[Reason], settings: Settings) -> bool:
    """A contradiction is a guess, so only a person settles it. What was not judged is never just flagged."""
    return any(settings.contradictions != "flag" or not each.other for each in contradictions)
