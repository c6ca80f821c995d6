"""Tombstones and the archive: out of use, with text and history kept."""

from governance.actions.change import changing
from governance.actions.memory_guards import require_keeper, require_status, screened_note
from governance.actions.reviews.open import withdraw_reviews
from governance.models import EventType, Memory, Status
from governance.queries import memories
from governance.queries.actors import Actor


def delete(uid: str, reason: str = "", *, actor: Actor, scope: str | None = None) -> Memory:
    """Deleting a held write withdraws it for good."""
    return _remove(
        uid, reason, actor, scope, "delete", Status.DELETED, (Status.ACTIVE, Status.PENDING, Status.ARCHIVED)
    )


def archive(uid: str, reason: str = "", *, actor: Actor, scope: str | None = None) -> Memory:
    return _remove(uid, reason, actor, scope, "archive", Status.ARCHIVED, (Status.ACTIVE,))


def _remove(
    uid: str,
    reason: str,
    actor: Actor,
    scope: str | None,
    verb: str,
    status: Status,
    allowed: tuple[Status, ...],
) -> Memory:
    with changing(actor=actor) as change:
        memory = memories.find(uid, actor=actor, scope=scope)
        require_keeper(memory, actor, verb)
        require_status(memory, memory.status_at(change.now), allowed, status)
        if memory.status == Status.ACTIVE:
            memory.removed_by = actor.name
        elif memory.removed_by != actor.name:
            memory.removed_by = ""
        review = withdraw_reviews(change, [memory]).get(memory.id)
        note = screened_note(change, reason, memory, scope)
        change.move(memory, status, EventType(status.value), review=review, note=note)
    return memory
