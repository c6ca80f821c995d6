"""Held writes, and decisions on them."""

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field

from governance import inputs
from governance.actions.reviews import decide, undo
from governance.api import shapes
from governance.api.replies import Listing, gives, reply
from governance.api.requests import Reasoned, Request, Scoped, ScopedPage
from governance.models import ReviewStatus
from governance.queries import reviews

router = Router()


class ReviewQuery(ScopedPage):
    status: ReviewStatus = ReviewStatus.OPEN


class Undo(Reasoned):
    version: inputs.Label | None = Field(None, description="Undo only the decision that has this version.")


@router.get("/reviews", **gives(Listing[shapes.Review]))
def list_reviews(request: Request, query: Query[ReviewQuery]) -> HttpResponse:
    """Oldest first. An agent sees its own."""
    page = reviews.listed(**query.model_dump(), actor=request.auth)
    return reply({"items": shapes.reviews(page.items, request.auth), "next": page.next})


@router.get("/reviews/{id}", **gives(shapes.Review))
def read_review(request: Request, id: str, query: Query[Scoped]) -> HttpResponse:
    return reply(shapes.review(reviews.find(id, actor=request.auth, scope=query.scope), request.auth))


@router.post("/reviews/{id}/decision", **gives(shapes.Review))
def decide_review(request: Request, id: str, body: decide.Decision) -> HttpResponse:
    """409 if the review has changed since `version` was read, or is decided."""
    return reply(shapes.review(decide.decide(id, body, actor=request.auth), request.auth))


@router.post("/reviews/{id}/undo", **gives(shapes.Review))
def undo_decision(request: Request, id: str, body: Undo = Undo()) -> HttpResponse:
    """Allowed while nothing later has touched the memories."""
    case = undo.undo(id, body.reason or "", actor=request.auth, scope=body.scope, version=body.version)
    return reply(shapes.review(case, request.auth))
