"""Sources with their trust ledgers, and their tokens."""

from governance.errors import NotFound
from governance.models import Source, Token
from governance.queries import paging
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.paging import Page


def listed(*, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None) -> Page[Source]:
    return paging.by_id(Source.objects.filter(tenant=actor.tenant).select_related("ledger"), limit, cursor)


def find(name: str, *, actor: Actor) -> Source:
    source = Source.objects.filter(tenant=actor.tenant, name=name).select_related("ledger").first()
    if source is None:
        raise NotFound("There is no such source.")
    return source


def shows_volume(source: Source, *, actor: Actor) -> bool:
    """Another source's counts would tell an agent of writes that it may not see."""
    return not actor.is_agent or source == actor.source


def tokens(
    *,
    actor: Actor,
    source: Source | None = None,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Token]:
    actor.require(OVERSEERS, "list tokens")
    rows = Token.objects.filter(tenant=actor.tenant).select_related("source", "use")
    return paging.by_id(rows.filter(source=source) if source else rows, limit, cursor, newest_first=True)


def find_token(uid: str, *, actor: Actor) -> Token:
    token = Token.objects.filter(tenant=actor.tenant, uid=uid).select_related("source").first()
    if token is None or actor.role not in OVERSEERS:
        raise NotFound("There is no such token.")
    return token
