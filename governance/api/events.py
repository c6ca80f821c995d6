"""The audit trail."""

from datetime import timedelta

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from governance import inputs
from governance.api import shapes
from governance.api.replies import Listing, gives, reply
from governance.api.requests import Request, ScopedPage, Sequence
from governance.models import EventType
from governance.queries import events

router = Router()

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class EventQuery(ScopedPage):
    key: inputs.Key | None = None
    type: EventType | None = None
    actor: inputs.Label | None = None
    after: Sequence | None = Field(None, description="Only events with a higher `seq`.")


class FeedbackQuery(ScopedPage):
    window: str = Field("24h", pattern=r"^[0-9]{1,4}[mhdw]$", description="Such as 24h or 7d.")


class FeedbackSummary(TypedDict):
    events: list[shapes.Event]
    next: str | None
    total_count: int
    signal_counts: dict[str, int]


@router.get("/events", **gives(Listing[shapes.Event]))
def list_events(request: Request, query: Query[EventQuery]) -> HttpResponse:
    """Oldest first. An agent sees the events of the memories that it may see."""
    types = (query.type,) if query.type else ()
    wanted = events.EventFilter(query.key, types, query.actor, after=query.after, scope=query.scope)
    page = events.listed(wanted, actor=request.auth, limit=query.limit, cursor=query.cursor)
    return reply({"items": shapes.events(page.items, request.auth, query.scope), "next": page.next})


@router.get("/feedback", **gives(FeedbackSummary))
def summarise_feedback(request: Request, query: Query[FeedbackQuery]) -> HttpResponse:
    window = timedelta(**{_UNITS[query.window[-1]]: int(query.window[:-1])})
    page, counts = events.feedback(window, actor=request.auth, **query.model_dump(exclude={"window"}))
    return reply(
        {
            "events": shapes.events(page.items, request.auth, query.scope),
            "next": page.next,
            "total_count": sum(counts.values()),
            "signal_counts": counts,
        }
    )
