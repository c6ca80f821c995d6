"""Sources with their trust ledgers, and their tokens."""

from collections.abc import Sequence

from governance.errors import NotFound
from governance.models import Note, Source, Token
from governance.queries import paging, unseal
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.paging import Page
from governance.storage import rates


def listed(*, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None) -> Page[Source]:
    rows = Source.objects.filter(tenant=actor.tenant).select_related("ledger")
    # A source may be named after the customer that it serves.
    return paging.by_id(rows.filter(name=actor.name) if actor.scope else rows, limit, cursor)


def find(name: str, *, actor: Actor) -> Source:
    source = Source.objects.filter(tenant=actor.tenant, name=name).select_related("ledger").first()
    if source is None:
        raise NotFound("There is no such source.")
    return source


def shows_volume(source: Source, *, actor: Actor) -> bool:
    """Another source's counts would tell an agent of writes that it may not see."""
    return not actor.scope and (not actor.is_agent or source == actor.source)


def tokens(
    *,
    actor: Actor,
    source: Source | None = None,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Token]:
    actor.require(OVERSEERS, "list tokens")
    rows = Token.objects.filter(tenant=actor.tenant).select_related("source", "tenant")
    page = paging.by_id(rows.filter(source=source) if source else rows, limit, cursor, newest_first=True)
    _complete(page.items)
    return page


def find_token(uid: str, *, actor: Actor) -> Token:
    token = Token.objects.filter(tenant=actor.tenant, uid=uid).select_related("source", "tenant").first()
    if token is None or actor.role not in OVERSEERS:
        raise NotFound("There is no such token.")
    _complete([token])
    return token


def _complete(found: Sequence[Token]) -> None:
    unseal.rows([*unseal.attach(found, "scope_note", Note), *unseal.attach(found, "label_note", Note)])
    used = rates.last_uses(found)
    for token in found:
        token.last_used_at = used.get(token.id)
