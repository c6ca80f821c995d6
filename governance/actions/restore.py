"""Bringing a removed memory back. If its place is taken, a person decides."""

from governance.actions import holding
from governance.actions.change import Change, changing
from governance.actions.holding import Reason
from governance.actions.keeping import require_keeper, require_status, screened_note
from governance.errors import Conflict, Forbidden
from governance.models import EventType, Memory, Note, Role, Status, TrustLedger
from governance.queries import memories, rollbacks
from governance.queries.actors import Actor
from governance.queries.neighbours import Bearings, Neighbours


def restore(uid: str, reason: str = "", *, actor: Actor, scope: str | None = None) -> Memory:
    with changing(actor=actor) as change:
        memory = memories.find(uid, actor=actor, scope=scope)
        require_keeper(memory, actor, "restore")
        require_status(memory, memory.status, (Status.DELETED, Status.ARCHIVED), "restored")
        if not memory.admitted:
            raise Conflict(
                "This write was withdrawn while held. Send it again instead.", code="never_admitted"
            )
        if actor.role != Role.ADMIN:
            _require_no_overruling(memory, actor)
        if memory.expires_at and memory.expires_at <= change.now:
            raise Conflict("The memory's time to live is over.", code="expired")
        bearings = Bearings(memory)
        neighbours = Neighbours([bearings], change.now)
        if twins := neighbours.duplicates(bearings):
            raise Conflict(f"The same text is active as memory {twins[0].uid}.", code="duplicate")
        reasons = [holding.key_conflict(holder) for holder in neighbours.holders(bearings)]
        reasons += [holding.REJECTED_BEFORE] if neighbours.rejected(bearings) else []
        contradictions = [holding.contradiction(*each) for each in neighbours.contradicted(bearings)]
        settings = actor.policy.for_source(memory.source.name)
        if reasons or settings.contradictions == "hold":
            reasons += contradictions
        else:
            holding.add_findings(change, memory, contradictions)
        if reasons:
            holding.require_room(
                TrustLedger.objects.get(source=memory.source).open_reviews, settings.open_review_limit
            )
        reinstate(change, memory, reasons, screened_note(change, reason, memory, scope))
    return memory


def _require_no_overruling(memory: Memory, actor: Actor) -> None:
    if memory.source.name == actor.name and memory.removed_by != actor.name:
        raise Forbidden("A writer restores only what it removed itself.", code="removed_by_another")
    if rollbacks.covered([memory], actor.tenant):
        raise Forbidden("An admin has rolled back the writes of that time.", code="rolled_back")


def reinstate(change: Change, memory: Memory, against: list[Reason], note: Note | None) -> None:
    memory.removed_by = memory.superseded_by = ""
    if against:
        memory.admitted = False
        review = holding.open_review(change, memory, against)
        change.move(
            memory, Status.PENDING, EventType.RESTORED, review=review, note=note, codes=holding.codes(against)
        )
    else:
        change.move(memory, Status.ACTIVE, EventType.RESTORED, note=note)
