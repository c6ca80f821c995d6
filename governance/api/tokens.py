"""Making, narrowing, listing, rotating and revoking tokens."""

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from governance import clock, limits, models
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
    label: str | None
    scope: str | None
    state: str
    created_at: str
    expires_at: str | None
    last_used_at: str | None
    revoked_at: str | None
    token: str | None


class NewToken(tokens.Terms):
    source: str = Field(description="The name that its writes carry; made if it is new.")
    role: models.Role = models.Role.AGENT
    groups: list[str] = Field([], max_length=limits.LIST_ITEMS)


class Narrowed(TypedDict):
    token: str
    scope: str
    role: str
    expires_at: str


def _token(token: models.Token, secret: str | None = None) -> Token:
    return {
        "id": token.uid,
        "source": token.source.name,
        "role": token.role,
        "groups": token.groups,
        "label": token.label,
        "scope": token.scope,
        "state": token.state_at(clock.now()),
        "created_at": clock.rfc3339(token.created_at),
        "expires_at": shapes.time(token.ends_at),
        "last_used_at": shapes.time(token.last_used_at),
        "revoked_at": shapes.time(token.revoked_at),
        "token": secret,
    }


@router.get("/tokens", **gives(Listing[Token]))
def list_tokens(request: Request, query: Query[Paged]) -> HttpResponse:
    return listing(sources.tokens(actor=request.auth, **query.model_dump()), _token)


@router.post("/tokens", **gives(Token, 201))
def create_token(request: Request, body: NewToken) -> HttpResponse:
    """For admins. The secret is shown only here."""
    terms = body.model_dump(include=set(tokens.Terms.model_fields))
    return reply(
        _token(*tokens.create(body.source, body.role, body.groups, actor=request.auth, **terms)), 201
    )


@router.post("/tokens/narrow", **gives(Narrowed, 201))
def narrow_token(request: Request, body: tokens.Narrowing) -> HttpResponse:
    """A token of the caller's source that reaches one scope, and stops when the caller's does or sooner."""
    made = tokens.narrow(body, actor=request.auth)
    return reply(vars(made) | {"expires_at": clock.rfc3339(made.expires_at)}, 201)


@router.post("/tokens/{id}/rotate", **gives(Token, 201))
def rotate_token(request: Request, id: str) -> HttpResponse:
    """Revoke a token and issue its successor, whose secret is shown only here."""
    return reply(_token(*tokens.rotate(id, actor=request.auth)), 201)


@router.post("/tokens/{id}/revoke", **gives(Token))
def revoke_token(request: Request, id: str) -> HttpResponse:
    return reply(_token(tokens.revoke(id, actor=request.auth)))
