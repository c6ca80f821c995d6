"""Issuing, narrowing, rotating and revoking tokens. A secret is shown once, and stored only as a hash."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from governance import clock, inputs, limits
from governance.actions import labels, policy, sources
from governance.actions.change import Change, changing
from governance.errors import Conflict, Invalid
from governance.inputs import checked_name
from governance.models import EventType, Membership, Role, Source, Tenant, Token
from governance.queries import actors, commitments
from governance.queries.actors import ADMINS, Actor
from governance.queries.sources import find_token
from governance.storage import narrowed

_NARROWED_SECONDS, _LONGEST_NARROWED = 3600, 30 * 86_400


class Terms(inputs.Input):
    scope: inputs.Label | None = Field(None, description="The only scope that it can read or write.")
    ttl_seconds: Annotated[float, Field(gt=0, le=limits.TTL_SECONDS, strict=True)] | None = None
    label: inputs.Label | None = Field(None, description="What it is for.")


class Narrowing(inputs.Input):
    scope: inputs.Label | None = Field(None, description="Needed, unless the caller's token has one.")
    ttl_seconds: Annotated[float, Field(gt=0, le=_LONGEST_NARROWED, strict=True)] | None = Field(
        None, description="An hour if left out. It never outlives the caller's token."
    )


@dataclass(frozen=True)
class Narrowed:
    token: str
    scope: str
    role: str
    expires_at: datetime


def create(
    source_name: str,
    role: str = Role.AGENT,
    groups: Sequence[str] = (),
    burst_limit: int | None = None,
    *,
    actor: Actor,
    scope: str | None = None,
    ttl_seconds: float | None = None,
    label: str | None = None,
) -> tuple[Token, str]:
    """A `burst_limit` becomes the source's setting; 0 lifts its rate limit too."""
    actor.require(ADMINS, "create tokens")
    terms = inputs.parse(Terms, {"scope": scope, "ttl_seconds": ttl_seconds, "label": label})
    if role not in Role.values:
        raise Invalid(f"role: must be one of {', '.join(Role.values)}")
    if terms.scope and role == Role.ADMIN:
        raise Invalid("scope: an admin acts on the whole tenant. Choose another role, or no scope.")
    with changing(actor=actor) as change:
        source = sources.get_or_add(change, source_name)
        _require_no_users_name(source_name, role, actor)
        if burst_limit is not None:
            policy.apply(change, _limits(burst_limit, source_name, actor), source=source_name)
        return _issue(change, source, role, sorted({checked_name("group", each) for each in groups}), terms)


def narrow(asked: Narrowing, *, actor: Actor) -> Narrowed:
    """It grants nothing that the caller lacks and stores nothing, so it needs no lock and has no event."""
    assert actor.token is not None
    if not (scope := actor.scope_for(asked.scope)):
        raise Invalid("scope: is needed")
    now = clock.now()
    ends = now + timedelta(seconds=asked.ttl_seconds or _NARROWED_SECONDS)
    ends = min(ends, actor.expires_at or ends)
    secret = narrowed.seal(actor.token, narrowed.Bounds(scope, now, ends, actor.tenant.clock_lost))
    return Narrowed(secret, scope, actors.role_in_a_scope(actor.role), ends)


def rotate(uid: str, *, actor: Actor) -> tuple[Token, str]:
    """Revoke a token, and issue one that is like it and lasts as long as it was made to."""
    with changing(actor=actor) as change:
        old = _revoke(change, uid)
        if old.scope_note_id and not old.scope:
            raise Conflict("The token's scope was erased, so it can only be revoked.", code="scope_erased")
        lifetime = (old.expires_at - old.created_at).total_seconds() if old.expires_at else None
        terms = Terms(scope=old.scope, ttl_seconds=lifetime, label=old.label)
        return _issue(change, old.source, old.role, old.groups, terms)


def revoke(uid: str, *, actor: Actor) -> Token:
    with changing(actor=actor) as change:
        return _revoke(change, uid)


def revoke_expired(*, actor: Actor) -> None:
    """A token stops at its time without this. Once it is revoked, no clock and no restore brings it back."""
    timed = Token.objects.filter(tenant=actor.tenant, revoked_at=None, expires_at__isnull=False)
    if not timed.filter(expires_at__lte=clock.now()).exists():
        return
    with changing(actor=actor) as change:
        for token in timed.filter(expires_at__lte=change.now).select_related("source"):
            token.revoked_at = change.now
            change.save(token)
            change.record(EventType.TOKEN_REVOKED, source=token.source, token=token.uid, expired=True)


def note_clock_step(seconds: float, *, actor: Actor) -> None:
    """Every token that exists now, narrowed ones too, ends that much earlier by the new time."""
    with changing(actor=actor) as change:
        tenant = Tenant.objects.get(id=change.tenant.id)
        tenant.clock_lost += seconds
        change.save(tenant)
        change.record(EventType.CLOCK_SET_BACK, seconds=seconds, clock_lost=tenant.clock_lost)


def _require_no_users_name(name: str, role: str, actor: Actor) -> None:
    """Users may have staff tokens in their own name. Any other token would pass for them."""
    if role != Role.AGENT and (actor.is_operator or actor.name == name):
        return
    if Membership.objects.filter(tenant=actor.tenant, user__username=name).exists():
        raise Conflict(
            f"source: {name} is a console user. The token's writes would count as theirs, "
            "and they could not decide on them. Choose another name.",
            code="users_name",
        )


def _limits(burst_limit: int, source_name: str, actor: Actor) -> dict[str, int | None]:
    """A burst limit brings back a rate limit that was lifted, and leaves any other as it is."""
    if not burst_limit:
        return {"burst_limit": 0, "rate_limit": 0}
    own = actor.refreshed().policy.sources.get(source_name, {})
    return {"burst_limit": burst_limit, "rate_limit": own.get("rate_limit") or None}


def _issue(change: Change, source: Source, role: str, groups: list[str], terms: Terms) -> tuple[Token, str]:
    secret, maker = f"mdk_{secrets.token_urlsafe(32)}", change.actor.token
    token = Token(
        tenant=change.actor.refreshed().tenant,
        source=source,
        digest=actors.token_digest(secret),
        role=role,
        groups=groups,
        created_at=change.now,
        scope_note=labels.add(change, "scope", terms.scope, terms.scope),
        label_note=labels.add(change, "label", terms.label, terms.scope),
    )
    if terms.ttl_seconds:
        token.expires_at = change.now + timedelta(seconds=terms.ttl_seconds)
        token.clock_lost = token.tenant.clock_lost
    change.add(token)
    change.record(
        EventType.TOKEN_CREATED,
        source=source,
        note=token.label_note,
        commitment=commitments.to_token(token),
        token=token.uid,
        role=str(role),
        groups=groups,
        expires_at=token.expires_at and clock.rfc3339(token.expires_at),
        clock_lost=token.clock_lost or None,
        by_token=maker and maker.uid,
    )
    if token.scope_note:
        change.record(EventType.TOKEN_BOUND, source=source, note=token.scope_note, token=token.uid)
    return token, secret


def _revoke(change: Change, uid: str) -> Token:
    token = find_token(uid, actor=change.actor)
    change.actor.require(ADMINS, "revoke tokens")
    if token.revoked_at:
        raise Conflict(f"The token is already {token.state_at(change.now)}.", code="revoked")
    token.revoked_at = change.now
    change.save(token)
    change.record(EventType.TOKEN_REVOKED, source=token.source, token=token.uid)
    return token
