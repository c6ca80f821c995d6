"""Issuing, rotating and revoking tokens. A token's secret is shown once and stored only as a hash."""

import secrets
from collections.abc import Sequence

from governance.actions import policy, sources
from governance.actions.change import Change, changing
from governance.errors import Conflict, Invalid
from governance.inputs import checked_name
from governance.models import EventType, Role, Source, Token
from governance.queries import actors, commitments
from governance.queries.actors import ADMINS, Actor
from governance.queries.sources import find_token


def create(
    source_name: str,
    role: str = Role.AGENT,
    groups: Sequence[str] = (),
    burst_limit: int | None = None,
    *,
    actor: Actor,
) -> tuple[Token, str]:
    """A `burst_limit` becomes the source's setting; 0 lifts its rate limit too."""
    actor.require(ADMINS, "create tokens")
    if role not in Role.values:
        raise Invalid(f"role: must be one of {', '.join(Role.values)}")
    with changing(actor=actor) as change:
        source = sources.get_or_add(change, source_name)
        if burst_limit is not None:
            policy.apply(change, _limits(burst_limit, source_name, actor), source=source_name)
        return _issue(change, source, role, sorted({checked_name("group", group) for group in groups}))


def rotate(uid: str, *, actor: Actor) -> tuple[Token, str]:
    """Revoke a token and issue one with the same source, role and groups."""
    with changing(actor=actor) as change:
        old = _revoke(change, uid)
        return _issue(change, old.source, old.role, old.groups)


def revoke(uid: str, *, actor: Actor) -> Token:
    with changing(actor=actor) as change:
        return _revoke(change, uid)


def _limits(burst_limit: int, source_name: str, actor: Actor) -> dict[str, int | None]:
    """A burst limit brings back a rate limit that was lifted, and leaves any other as it is."""
    if not burst_limit:
        return {"burst_limit": 0, "rate_limit": 0}
    own = actor.refreshed().policy.sources.get(source_name, {})
    return {"burst_limit": burst_limit, "rate_limit": own.get("rate_limit") or None}


def _issue(change: Change, source: Source, role: str, groups: list[str]) -> tuple[Token, str]:
    secret = f"mdk_{secrets.token_urlsafe(32)}"
    token = change.add(
        Token(
            source=source, digest=actors.token_digest(secret), role=role, groups=groups, created_at=change.now
        )
    )
    change.record(
        EventType.TOKEN_CREATED,
        source=source,
        commitment=commitments.to_token(token),
        token=token.uid,
        role=str(role),
        groups=groups,
    )
    return token, secret


def _revoke(change: Change, uid: str) -> Token:
    token = find_token(uid, actor=change.actor)
    change.actor.require(ADMINS, "revoke tokens")
    if token.revoked_at:
        raise Conflict("The token is already revoked.", code="revoked")
    token.revoked_at = change.now
    change.save(token)
    change.record(EventType.TOKEN_REVOKED, source=token.source, token=token.uid)
    return token
