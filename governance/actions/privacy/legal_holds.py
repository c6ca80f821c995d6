"""Placing and releasing legal holds."""

from contextlib import suppress
from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from governance import clock, inputs
from governance.actions.change import Change, changing, under_way
from governance.errors import Conflict, Unavailable
from governance.models import EventType, HoldKind, LegalHold, LegalHoldContent, Note
from governance.queries import legal_holds, memories
from governance.queries.actors import ADMINS, Actor
from governance.queries.closure.target import Name
from governance.storage import index, kept_decisions, key_backup, tenants


class NewHold(inputs.Input):
    subject: Name | None = Field(None, description="The person's whole name.")
    aliases: list[Name] = Field([], max_length=64, description="Other names, handles or addresses.")
    scope: inputs.LabelOrBlank | None = Field(
        None, description='Alone, all of the scope. With `subject`, only there ("" for unscoped records).'
    )
    memory: inputs.Id | None = Field(None, description="Hold this one memory.")
    reason: inputs.Reason = Field(description="The matter that it is for.")

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if (self.subject and self.memory) or not (self.subject or self.scope or self.memory):
            raise ValueError("give one of `subject`, `scope` and `memory`")
        if self.aliases and not self.subject:
            raise ValueError("aliases: go with `subject`")
        if not self.reason.strip():
            raise ValueError("reason: must not be blank")
        return self


def place(new: NewHold, *, actor: Actor) -> LegalHold:
    """A name or scope need have no records yet."""
    actor.require(ADMINS, "place a legal hold")
    with changing(actor=actor) as change:
        if change.head.erasing:  # its plan is made, so the hold would not be true of what it has yet to take
            raise under_way(change.head.erasing)
        hold = _described(new, actor)
        hold.placed_by, hold.placed_at, hold.note = actor.name, change.now, change.note(new.reason)
        add(change, hold)
        details = {
            "columns": {
                name: getattr(hold, name) for name in ("kind", "held_scope", "name_digest", "memory_uid")
            },
            "hold": kept_decisions.packed(hold),
            **decision(change, hold.note),
        }
        change.flush()
        kept_decisions.keep(change.tenant, EventType.HOLD_PLACED, hold.uid, details)
    key_backup.try_to_catch_up()
    return hold


def _described(new: NewHold, actor: Actor) -> LegalHold:
    hold = LegalHold(
        kind=HoldKind.MEMORY if new.memory else HoldKind.SUBJECT if new.subject else HoldKind.SCOPE
    )
    if new.memory:
        if memories.find(new.memory, actor=actor, scope=new.scope).is_erased:
            raise Conflict("This memory is erased already.", code="already_erased")
        hold.memory_uid, hold.content = new.memory, LegalHoldContent()
        return hold
    hold.content = LegalHoldContent(new.subject, list(new.aliases), new.scope, new.scope == "")
    hold.held_scope = None if new.scope is None else tenants.scope_digest(actor.tenant, new.scope)
    hold.name_digest = legal_holds.name_digest(actor.tenant, new.subject) if new.subject else None
    return hold


def release(uid: str, reason: str = "", *, actor: Actor) -> LegalHold:
    """Also destroys the hold's copy of the name, which no erasure would look for."""
    with changing(actor=actor) as change:
        hold = legal_holds.find(uid, actor=actor)
        actor.require(ADMINS, "release a legal hold")
        if hold.released_at:
            raise Conflict("The hold is already released.", code="already_released")
        end(change, hold, actor.name, change.now, change.note(reason))
        details = {"key": hold.key_id, **decision(change, hold.release_note)}
        change.flush()
        kept_decisions.keep(change.tenant, EventType.HOLD_RELEASED, uid, details, destroy=[hold.key_id])
    with suppress(Unavailable):  # the release stands, and the next erasure tries again
        kept_decisions.clear_released_keys()
    key_backup.try_to_catch_up()
    return hold


def decision(change: Change, note: Note | None) -> kept_decisions.Packed:
    """Who, when and why, as the keyring keeps them."""
    return {"by": change.actor.name, "at": clock.rfc3339(change.now), "note": kept_decisions.packed(note)}


def add(change: Change, hold: LegalHold, *, replayed: bool = False) -> None:
    change.add(hold)
    change.record(
        EventType.HOLD_PLACED,
        note=hold.note,
        commitment="" if hold.is_erased else hold.commitment,
        hold=hold.uid,
        target=str(hold.kind),
        held_memory=hold.memory_uid or None,
        replayed=replayed or None,
    )


def end(
    change: Change, hold: LegalHold, by: str, at: datetime, note: Note | None, *, replayed: bool = False
) -> None:
    hold.released_by, hold.released_at, hold.release_note = by, at, note
    hold.sealed, hold.content = None, LegalHoldContent()
    index.remove([hold.id])
    change.save(hold)
    change.record(EventType.HOLD_RELEASED, note=note, hold=hold.uid, replayed=replayed or None)
