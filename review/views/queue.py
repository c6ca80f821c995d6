"""The queue: its list, its live counts, and the way to the next review."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.actions.reviews import claim
from governance.models import Choice, Memory
from governance.queries import background, bulk_decisions, like_reviews, memories, queue, reviews
from governance.queries.actors import DECIDERS, Actor
from governance.queries.reviews import Case
from review import access
from review.views.filters import QueueFilters, number_in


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
        "wordings": like_reviews.wordings(wanted, actor=actor) if wanted.only else {},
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
    for name in ("status", "bulk"):
        filters.given.pop(name, None)
    following = claim.take_next(filters.wanted(actor), after, actor=actor)
    last = after if decided else ""
    if following:
        return redirect(filters.link("review", following.uid, last=last))
    return redirect(filters.link("queue", last=last, end="1"))


def frame(request: HttpRequest, filters: QueueFilters, actor: Actor) -> dict[str, Any]:
    """What the queue's pages share. `last` or `batch` in the URL names the decision on offer for an undo."""
    last = reviews.find(uid, actor=actor) if (uid := request.GET.get("last")) else None
    batch = bulk_decisions.find(number, actor=actor) if (number := number_in(request.GET, "batch")) else None
    last = last if last and last.review.decided_by == actor.name else None
    return {
        "section": "queue",
        "filters": filters,
        "deadline": queue.deadline(actor),
        "last": last,
        "last_named": last and _named_by_outcome(last, actor),
        "batch": batch if batch and batch.first.decided_by == actor.name else None,
    }


def _named_by_outcome(case: Case, actor: Actor) -> Memory:
    """The text that belongs after "Rewritten" or "Kept the old" is the one that stays."""
    if case.review.choice == Choice.EDIT:
        return next(iter(memories.among([case.memory.superseded_by], actor=actor)), case.memory)
    return case.rivals[0] if case.rivals and case.review.choice == Choice.OLD else case.memory
