"""What votes, pins, removals and restores all check first."""

from governance.actions.change import Change
from governance.actions.write import screening
from governance.errors import Conflict, Forbidden, Invalid
from governance.models import Memory, Note, NoteContent, Status
from governance.queries import access
from governance.queries.actors import WRITERS, Actor
from governance.storage import tenants


def require_keeper(memory: Memory, actor: Actor, to: str) -> None:
    actor.require(WRITERS, f"{to} memories")
    access.require_changeable(memory, actor)
    if actor.is_agent and memory.source != actor.source:
        raise Forbidden(f"An agent may {to} only its own memories.", code="not_own")


def require_status(memory: Memory, status: str, allowed: tuple[Status, ...], done: str) -> None:
    if status not in allowed:
        raise Conflict(f"Memory {memory.uid} is {status}, so it cannot be {done}.", code="wrong_status")


def screened_note(change: Change, reason: str, memory: Memory, scope: str | None) -> Note | None:
    """Other agents read a reason in the memory's provenance, and no person sees an agent's first."""
    # What is said of an unscoped memory while serving one scope stays in that scope.
    about = Memory(scope=memory.scope or tenants.scope_digest(change.tenant, scope))
    note = change.note(reason, about)
    if note and change.actor.is_agent:
        for hit in screening.text_tripwires(NoteContent(reason), change.actor.settings):
            raise Invalid(f"reason: trips the {hit.code} tripwire. Say it in other words.", code=hit.code)
    return note
