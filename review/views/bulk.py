"""Deciding many reviews at once: a preview, the decision, and its undo."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from governance.actions.reviews import bulk
from governance.models import Choice
from governance.queries.actors import DECIDERS, Actor
from review import access
from review.views.filters import QueueFilters

_DONE = {"old": "Rejected", "new": "Accepted", "both": "Accepted"}


@access.console(get=DECIDERS, post=DECIDERS)
def decide(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = QueueFilters(request)
    filters.given.pop("status", None)
    if request.method == "POST":
        # Only what the preview showed is decided, never what the filter has come to match since.
        versions = dict(item.partition(":")[::2] for item in request.POST.getlist("item"))
        choice = request.POST.get("choice", "")
        outcome = bulk.decide_all(versions, choice, request.POST.get("reason", ""), actor=actor)
        _report(request, _DONE[choice], outcome)
        return redirect(filters.link("queue", batch=outcome.batch if outcome.done else ""))
    choice, chosen = request.GET.get("choice", Choice.OLD), request.GET.getlist("review")
    preview = bulk.preview(filters.wanted(actor), chosen or None, choice, actor=actor)
    context = {
        "alarms": sorted(preview.alarms.items()),
        "section": "queue",
        "filters": filters,
        "choice": choice,
        "rows": [(case, preview.left_out.get(case.review.uid)) for case in preview.cases],
        "ready": preview.ready,
        "rival_count": preview.rival_count,
        "beyond": preview.beyond,
    }
    return render(request, "queue/bulk.html", context)


@access.console(get=(), post=DECIDERS)
def take_back(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = QueueFilters(request)
    _report(request, "Reopened", bulk.take_back(request.POST.get("batch", ""), actor=actor))
    return redirect(filters.link("queue"))


def _report(request: HttpRequest, verb: str, outcome: bulk.BulkResult) -> None:
    if outcome.done:
        messages.success(request, f"{verb} {outcome.done} held write{pluralize(outcome.done)}.")
    for cause, count in outcome.left.items():
        messages.warning(request, f"{count} left unchanged. {cause}")
