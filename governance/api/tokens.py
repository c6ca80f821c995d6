"""Listing, rotating and revoking tokens."""

from django.http import HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from governance import clock, models
from governance.actions import tokens
from governance.api import shapes
from governance.api.replies import Listing, gives, listing, reply
from governance.api.requests import Paged, Request
from governance.queries import sources

router = Router()


class Token(TypedDict):
    id: str
    source: str
    role: str
    groups: list[str]
    created_at: str
    revoked_at: str | None
    token: str | None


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
