"""Sources, their trust, and their tokens."""

from dataclasses import asdict

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import StrictBool
from typing_extensions import TypedDict

from governance import clock, inputs, models
from governance.actions import rollback, tokens
from governance.api import shapes
from governance.api.replies import Listing, gives, listing, reply
from governance.api.requests import Moment, Paged, Request
from governance.queries import sources
from governance.queries.actors import Actor

router = Router()


class Source(TypedDict):
    """An agent gets null for another source's volume, which would tell of writes that it may not see."""

    name: str
    trust: float
    writes: int | None
    wins: int
    losses: int
    tombstones: int | None
    quarantines: int | None
    suspended: bool


class Token(TypedDict):
    id: str
    source: str
    role: str
    groups: list[str]
    created_at: str
    revoked_at: str | None
    token: str | None


class Rollback(inputs.Input):
    since: Moment
    reason: inputs.Reason | None = None
    dry_run: StrictBool = False


class RolledBack(TypedDict):
    withdrawn: list[str]
    restored: list[str]
    held: list[str]


def _source(source: models.Source, actor: Actor) -> Source:
    ledger, shown = source.ledger, sources.shows_volume(source, actor=actor)
    return {
        "name": source.name,
        "trust": round(ledger.standing.trust(clock.now()), 3),
        "writes": ledger.writes if shown else None,
        "wins": ledger.wins,
        "losses": ledger.losses,
        "tombstones": ledger.tombstones if shown else None,
        "quarantines": ledger.quarantines if shown else None,
        "suspended": source.suspended,
    }


def _token(token: models.Token, secret: str | None = None) -> Token:
    return {
        "id": token.uid,
        "source": token.source.name,
        "role": token.role,
        "groups": token.groups,
        "created_at": clock.rfc3339(token.created_at),
        "revoked_at": shapes.time(token.revoked_at),
        "token": secret,
    }


@router.get("/sources", **gives(Listing[Source]))
def list_sources(request: Request, query: Query[Paged]) -> HttpResponse:
    page = sources.listed(actor=request.auth, **query.model_dump())
    return listing(page, lambda source: _source(source, request.auth))


@router.post("/sources/{name}/rollback", **gives(RolledBack))
def roll_back(request: Request, name: str, body: Rollback) -> HttpResponse:
    """Withdraw what a source wrote since a moment. `held` were displaced, but their key is taken now."""
    done = rollback.roll_back(name, body.since, body.reason or "", actor=request.auth, dry_run=body.dry_run)
    return reply(asdict(done))


@router.get("/tokens", **gives(Listing[Token]))
def list_tokens(request: Request, query: Query[Paged]) -> HttpResponse:
    return listing(sources.tokens(actor=request.auth, **query.model_dump()), _token)


@router.post("/tokens/{id}/rotate", **gives(Token, 201))
def rotate_token(request: Request, id: str) -> HttpResponse:
    """Revoke a token and issue its successor, whose secret is shown only here."""
    return reply(_token(*tokens.rotate(id, actor=request.auth)), 201)


@router.post("/tokens/{id}/revoke", **gives(Token))
def revoke_token(request: Request, id: str) -> HttpResponse:
    return reply(_token(tokens.revoke(id, actor=request.auth)))
