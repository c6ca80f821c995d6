"""Votes and pins, which apply at once."""

from typing import Literal

from governance.actions import remove, restore
from governance.actions.change import changing
from governance.actions.memory_guards import require_keeper, require_status, screened_note
from governance.models import EventType, Memory, Status
from governance.queries import access, memories
from governance.queries.actors import WRITERS, Actor
from governance.rules import decay

Action = Literal["important", "unimportant", "pin", "unpin", "archive", "restore"]


def give(uid: str, action: Action, reason: str = "", *, actor: Actor, scope: str | None = None) -> Memory:
    if action in ("archive", "restore"):
        move = remove.archive if action == "archive" else restore.restore
        return move(uid, reason, actor=actor, scope=scope)
    with changing(actor=actor) as change:
        memory = memories.find(uid, actor=actor, scope=scope)
        actor.require(WRITERS, "give feedback")
        access.require_changeable(memory, actor)
        if action in ("pin", "unpin"):
            require_keeper(memory, actor, action)
        require_status(memory, memory.status_at(change.now), (Status.ACTIVE,), "given feedback")
        note = screened_note(change, reason, memory, scope)
        if action in ("pin", "unpin"):
            was, memory.pinned = memory.pinned, action == "pin"
            kind = EventType.PINNED if memory.pinned else EventType.UNPINNED
            change.touch(memory, kind, note=note, old=was, new=memory.pinned)
        else:
            old = memory.importance
            memory.importance = decay.voted(old, up=action == "important")
            change.touch(memory, EventType(action), note=note, old=old, new=memory.importance)
        memory.rank = decay.rank(
            memory.weight, memory.created_at, actor.settings.half_life_days, memory.pinned
        )
    return memory
