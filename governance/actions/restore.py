"""Bringing a removed memory back. If its place is taken, a person decides."""

from governance import judges
from governance.actions.activation import Activation
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.memory_guards import require_keeper, require_status, screened_note
from governance.actions.reviews.open import require_room
from governance.errors import Conflict, Forbidden
from governance.models import Memory, Role, Status, TrustLedger
from governance.queries import memories, rollbacks
from governance.queries.actors import Actor
from governance.queries.neighbours import Lookups


def restore(uid: str, reason: str = "", *, actor: Actor, scope: str | None = None) -> Memory:
    comparison = Comparison(judges.models(), actor)

    def work(change: Change) -> Memory:
        memory = memories.find(uid, actor=actor, scope=scope)
        _require_restorable(change, memory)
        lookups = Lookups(memory)
        activation = Activation.of(change, comparison, [lookups])
        found = activation.check(lookups)
        if found.twins:
            raise Conflict(f"The same text is active as memory {found.twins[0].uid}.", code="duplicate")
        if activation.reasons_to_wait(memory, found):
            limit = actor.policy.for_source(memory.source.name).open_review_limit
            require_room(TrustLedger.objects.get(source=memory.source).open_reviews, limit)
        activation.bring_back(memory, found, screened_note(change, reason, memory, scope))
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
