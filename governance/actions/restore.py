"""Bringing a removed memory back. If its place is taken, a person decides."""

from datetime import datetime

from governance.actions import holding
from governance.actions.change import Change, changing
from governance.actions.holding import Reason
from governance.actions.remove import require_keeper, require_status
from governance.errors import Conflict, Forbidden
from governance.models import Event, EventType, Memory, Note, Status, TrustLedger
from governance.queries import memories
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
        if actor.is_agent and memory.removed_by != actor.name:
            raise Forbidden("An agent restores only what it removed itself.", code="removed_by_another")
        if actor.is_agent and _rolled_back(memory):
            raise Forbidden("An admin has rolled back the writes of that time.", code="rolled_back")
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
        reinstate(change, memory, reasons, change.note(reason, memory))
    return memory


def _rolled_back(memory: Memory) -> bool:
    """A rollback withdraws only what is in use, so a source could hide a write from it in the archive."""
    rollbacks = Event.objects.filter(
        tenant=memory.tenant_id, type=EventType.SOURCE_ROLLED_BACK, source=memory.source.name
    )
    return any(
        datetime.fromisoformat(each.data["since"]) <= memory.stored_at <= each.at for each in rollbacks
    )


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
