"""Bringing a removed memory back. If its place is taken, a person decides."""

from governance import judges
from governance.actions.activation import REJECTED_BEFORE, Activation, hold_or_flag, key_conflict
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.memory_guards import require_keeper, require_status, screened_note
from governance.actions.reviews.open import open_review, require_room
from governance.errors import Conflict, Forbidden
from governance.models import EventType, Memory, Note, Role, Status, TrustLedger
from governance.queries import memories, rollbacks
from governance.queries.actors import Actor
from governance.queries.neighbours import Lookups
from governance.rules.reasons import Reason, codes_of


def restore(uid: str, reason: str = "", *, actor: Actor, scope: str | None = None) -> Memory:
    comparison = Comparison(judges.models(), actor)

    def work(change: Change) -> Memory:
        memory = memories.find(uid, actor=actor, scope=scope)
        _require_restorable(change, memory)
        lookups = Lookups(memory)
        activation = Activation.of(change, comparison, [lookups])
        if twins := activation.neighbours.duplicates(lookups):
            raise Conflict(f"The same text is active as memory {twins[0].uid}.", code="duplicate")
        reasons = [key_conflict(holder) for holder in activation.neighbours.holders(lookups)]
        reasons += [REJECTED_BEFORE] if activation.neighbours.rejected(lookups) else []
        if reasons := hold_or_flag(change, memory, reasons, activation.contradictions(lookups)):
            limit = actor.policy.for_source(memory.source.name).open_review_limit
            require_room(TrustLedger.objects.get(source=memory.source).open_reviews, limit)
        reinstate(change, memory, reasons, screened_note(change, reason, memory, scope))
        return memory

    return comparison.run(work)


def _require_restorable(change: Change, memory: Memory) -> None:
    require_keeper(memory, change.actor, "restore")
    require_status(memory, memory.status, (Status.DELETED, Status.ARCHIVED), "restored")
    if not memory.admitted:
        raise Conflict("This write was withdrawn while held. Send it again instead.", code="never_admitted")
    if change.actor.role != Role.ADMIN:
        _require_no_overruling(memory, change.actor)
    if memory.expires_at and memory.expires_at <= change.now:
        raise Conflict("The memory's time to live is over.", code="expired")


def _require_no_overruling(memory: Memory, actor: Actor) -> None:
    if memory.source.name == actor.name and memory.removed_by != actor.name:
        raise Forbidden("A writer restores only what it removed itself.", code="removed_by_another")
    if rollbacks.covered([memory], actor.tenant):
        raise Forbidden("An admin has rolled back the writes of that time.", code="rolled_back")


def reinstate(change: Change, memory: Memory, against: list[Reason], note: Note | None) -> None:
    memory.removed_by = memory.superseded_by = ""
    if against:
        memory.admitted = False
        review = open_review(change, memory, against)
        change.move(
            memory, Status.PENDING, EventType.RESTORED, review=review, note=note, codes=codes_of(against)
        )
    else:
        change.move(memory, Status.ACTIVE, EventType.RESTORED, note=note)
