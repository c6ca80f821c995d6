"""Sources, their trust, and rollbacks."""

from dataclasses import asdict

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import StrictBool
from typing_extensions import TypedDict

from governance import clock, inputs, models
from governance.actions import rollback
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


class Rollback(inputs.Input):
    since: Moment
    reason: inputs.Reason | None = None
    dry_run: StrictBool = False
    suspend: StrictBool = False


class RolledBack(TypedDict):
    withdrawn: list[str]
    restored: list[str]
    held: list[str]
    reverted: list[str]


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


@router.get("/sources", **gives(Listing[Source]))
def list_sources(request: Request, query: Query[Paged]) -> HttpResponse:
    page = sources.listed(actor=request.auth, **query.model_dump())
    return listing(page, lambda source: _source(source, request.auth))


@router.post("/sources/{name}/rollback", **gives(RolledBack))
def roll_back(request: Request, name: str, body: Rollback) -> HttpResponse:
    """Take back a source's writes, removals and votes since a moment. `held` return by way of a review."""
    done = rollback.roll_back(
        name, body.since, body.reason or "", actor=request.auth, dry_run=body.dry_run, suspend=body.suspend
    )
    return reply(asdict(done))
