"""Held writes, and decisions on them."""

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from governance import clock, inputs
from governance.actions.reviews import assign, comment, decide, undo
from governance.api import shapes
from governance.api.replies import Listing, gives, listing, reply
from governance.api.requests import Reasoned, Request, Scoped, ScopedPage
from governance.models import Event, ReviewStatus
from governance.queries import reviews, teamwork

router = Router()


class ReviewQuery(ScopedPage):
    status: ReviewStatus = ReviewStatus.OPEN
    assignee: inputs.Label | None = Field(None, description="Only those of this console user.")


class NewComment(Scoped):
    text: inputs.Reason


class Comment(TypedDict):
    seq: int
    author: str
    at: str
    text: str | None  # null once erased


class Assignment(Scoped):
    user: inputs.Label | None = Field(None, description="A reviewer or admin of the console; else nobody.")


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


def _comment(event: Event) -> Comment:
    return {"seq": event.seq, "author": event.actor, "at": clock.rfc3339(event.at), "text": event.reason}


@router.get("/reviews/{id}/comments", **gives(Listing[Comment]))
def list_comments(request: Request, id: str, query: Query[ScopedPage]) -> HttpResponse:
    """Oldest first. Never for an agent."""
    review = teamwork.review(id, actor=request.auth, scope=query.scope)
    page = teamwork.comments(review, actor=request.auth, limit=query.limit, cursor=query.cursor)
    return listing(page, _comment)


@router.post("/reviews/{id}/comments", **gives(Comment, 201))
def add_comment(request: Request, id: str, body: NewComment) -> HttpResponse:
    return reply(_comment(comment.comment(id, body.text, actor=request.auth, scope=body.scope)), 201)


@router.post("/reviews/{id}/assign", **gives(shapes.Review))
def assign_review(request: Request, id: str, body: Assignment) -> HttpResponse:
    """Others are no longer handed the review, but may still decide it."""
    assign.assign(id, body.user, actor=request.auth, scope=body.scope)
    return reply(shapes.review(reviews.find(id, actor=request.auth, scope=body.scope), request.auth))
