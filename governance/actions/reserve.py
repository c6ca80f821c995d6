"""Reserving a key: compare and swap for agents. Reservations are not exclusive; the first write wins."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import Field

from governance import inputs
from governance.actions.change import changing
from governance.models import EventType, Memory, MemoryContent, Reservation
from governance.queries import access, actors
from governance.queries.actors import WRITERS, Actor
from governance.queries.neighbours import Lookups, Neighbours
from governance.rules import text
from governance.storage import tenants


class Reserve(inputs.Input):
    key: inputs.Key
    ttl_seconds: float | None = Field(None, gt=0, le=86_400, strict=True)
    scope: inputs.Label | None = None
    audience: inputs.Audience = "tenant"


@dataclass(frozen=True)
class Reserved:
    token: str
    expires_at: datetime
    current: list[Memory]


def reserve(request: Reserve, *, actor: Actor) -> Reserved:
    actor.require(WRITERS, "reserve keys")
    assert actor.source is not None
    place = Memory(
        tenant=actor.tenant,
        scope=tenants.scope_digest(actor.tenant, request.scope),
        audience=access.audience_to_write(actor, request.audience, actor.name),
    )
    place.content = MemoryContent(key=request.key)
    token, lookups = secrets.token_hex(16), Lookups(place)
    with changing(actor=actor) as change:
        holders = Neighbours([lookups], change.now).holders(lookups)
        reservation = Reservation.objects.create(
            digest=actors.token_digest(token),
            tenant=actor.tenant,
            source=actor.source,
            slot=slot(token, place),
            holders=[holder.uid for holder in holders],
            seq=change.record(EventType.RESERVED, source=actor.source).seq,
            expires_at=change.now
            + timedelta(seconds=request.ttl_seconds or actor.settings.reservation_seconds),
        )
    return Reserved(token, reservation.expires_at, holders)


def slot(token: str, memory: Memory) -> str:
    return actors.token_digest(
        f"{token}\0{memory.audience}\0{memory.scope}\0{text.normalise(memory.content.key or '')}"
    )
