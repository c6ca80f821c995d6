"""The queue: its list, its live counts, and the way to the next review."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.actions.reviews import claim
from governance.models import ReviewStatus
from governance.queries import background, queue, reviews
from governance.queries.actors import DECIDERS, Actor
from review import access
from review.views.filters import QueueFilters


@access.console()
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = QueueFilters(request)
    wanted = filters.wanted(actor)
    context = {
        "wanted": wanted,
        "page": queue.listed(wanted, actor=actor, cursor=request.GET.get("cursor")),
        "counts": queue.counts(wanted, actor=actor),
        "reasons": ({wanted.reason: 0} if wanted.reason else {}) | queue.reasons(wanted.status, actor=actor),
        "sources": background.source_names(actor=actor),
        "statuses": ReviewStatus.choices,
        "batch": request.GET.get("batch"),
    }
    return render(request, "queue/list.html", frame(request, filters, actor) | context)


@access.console()
def counts(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = QueueFilters(request)
    wanted = filters.wanted(actor)
    found = queue.counts(wanted, actor=actor)
    arrived = found.matching and request.GET.get("listed") == "none"
    context = {"counts": found, "wanted": wanted, "filters": filters, "arrived": arrived}
    return render(request, "queue/counts.html", context)


@access.console()
def open_count(request: HttpRequest, actor: Actor) -> HttpResponse:
    return HttpResponse(f"{queue.open_count(actor=actor):,}")


@access.console(get=(), post=DECIDERS)
def take_next(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Start reviewing, or skip the review named in `after`."""
    return go_on(QueueFilters(request), actor, after=request.GET.get("after", ""))


def go_on(filters: QueueFilters, actor: Actor, after: str, decided: bool = False) -> HttpResponse:
    filters.given.pop("status", None)
    following = claim.take_next(filters.wanted(actor), after, actor=actor)
    last = after if decided else ""
    if following:
        return redirect(filters.link("review", following.uid, last=last))
    return redirect(filters.link("queue", last=last, end="1"))


def frame(request: HttpRequest, filters: QueueFilters, actor: Actor) -> dict[str, Any]:
    """What the list and a review share. `last` in the URL names the decision on offer for an undo."""
    last = reviews.find(uid, actor=actor) if (uid := request.GET.get("last")) else None
    return {
        "section": "queue",
        "filters": filters,
        "deadline": queue.deadline(actor),
        "last": last if last and last.review.decided_by == actor.name else None,
    }
