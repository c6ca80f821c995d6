"""May this memory become active? Writes, decisions, edits, restores, undos and rollbacks all ask here.

Loading an export does not: it puts back a state that was judged when it was made, into an empty tenant.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews.open import add_findings
from governance.models import Memory, Status
from governance.queries import changes, unseal
from governance.queries.neighbours import Lookups, Neighbours
from governance.rules.policy import Settings
from governance.rules.reasons import Reason
from governance.storage import sql

MOST_NAMED = 16
REJECTED_BEFORE = Reason("previously_rejected", "A person has rejected this text before.")
NOT_JUDGED = Reason("not_judged", "Its scope kept changing, and the models could not keep up.")


def key_conflict(holder: Memory) -> Reason:
    return Reason("key_conflict", f"Another text, from {holder.source.name}, holds this place.", other=holder)


class Activation:
    """What stands against some memories, read under the lock."""

    def __init__(self, change: Change, comparison: Comparison, lookups: Sequence[Lookups]) -> None:
        self._change, self._comparison = change, comparison
        self.neighbours = Neighbours(lookups, change.now)
        self._current: dict[str, Memory] = {}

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

    def remember(self, memory: Memory, terms: Collection[int]) -> None:
        """Let those that come later in this transaction meet it."""
        self.neighbours.remember(memory, terms)
        self._current[memory.uid] = memory

    def contradictions(self, of: Lookups, but: Collection[str] = ()) -> list[Reason]:
        """One reason for each active memory that it contradicts; where a rule proves it, the rule's."""
        by_model, found = self._comparison.outdated_by(of.memory), dict[str, Reason]()
        standing = [(self._current.get(other.uid), update) for other, update in by_model or ()]
        for other, update in [*self.neighbours.contradicted(of), *standing]:
            if other and other.uid not in but and other.status_at(self._change.now) == Status.ACTIVE:
                found.setdefault(other.uid, replace(update, other=other))
        return list(found.values())[:MOST_NAMED] + ([NOT_JUDGED] if by_model is None else [])

    def new_contradictions(
        self, of: Lookups, but: Collection[str] = (), newly: Collection[str] = ()
    ) -> list[Reason]:
        """For a memory that returns: not with those that it stood beside. `newly` are active as of now."""
        if not (found := self.contradictions(of, but)):
            return []
        left = changes.last_deactivated([of.memory]).get(of.memory.id, 0)
        came = changes.last_activated([each.other for each in found if each.other])
        return [
            each
            for each in found
            if not each.other or each.other.uid in newly or came.get(each.other.id, left) >= left
        ]


def must_wait(contradictions: Sequence[Reason], settings: Settings) -> bool:
    """A contradiction is a guess, so only a person settles it. What was not judged is never just flagged."""
    return any(settings.contradictions != "flag" or not each.other for each in contradictions)


def hold_or_flag(change: Change, memory: Memory, against: list[Reason], found: list[Reason]) -> list[Reason]:
    """For a memory that returns: why it must wait, if it must. Else its contradictions are flagged."""
    if against or must_wait(found, change.actor.policy.for_source(memory.source.name)):
        return against + found
    add_findings(change, memory, found)
    return []
