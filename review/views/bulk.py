"""Deciding many reviews at once: a preview, the decision, and its undo."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from governance.actions.reviews import bulk
from governance.errors import Invalid
from governance.models import Choice
from governance.queries import queue
from governance.queries.actors import DECIDERS, Actor
from governance.queries.reviews import Case
from review import access
from review.views.filters import QueueFilters

_DONE = {"old": "Rejected", "new": "Accepted", "both": "Accepted"}
# Reasons that lie in a write's own text, and that a harmless burst around it would hide.
_ALARMING = {"injection", "secret", "previously_erased", "previously_rejected", "previously_refused"}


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
    if choice not in bulk.CHOICES:
        raise Invalid(f"choice: must be one of {', '.join(bulk.CHOICES)}")
    cases, total = queue.selection(filters.wanted(actor), chosen or None, bulk.LIMIT, actor=actor)
    obstacles = bulk.obstacles(cases, choice, actor=actor)
    ready = [case for case in cases if case.review.uid not in obstacles]
    alarms = Counter(code for case in ready for code in _alarms(case) if choice != Choice.OLD)
    if alarms:
        cases.sort(key=lambda case: not _alarms(case))
    context = {
        "alarms": sorted(alarms.items()),
        "section": "queue",
        "filters": filters,
        "choice": choice,
        "rows": [(case, obstacles.get(case.review.uid)) for case in cases],
        "ready": ready,
        "rival_count": len({rival.uid for case in ready for rival in case.rivals}),
        "beyond": total - len(cases),
    }
    return render(request, "queue/bulk.html", context)


@access.console(get=(), post=DECIDERS)
def take_back(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = QueueFilters(request)
    _report(request, "Reopened", bulk.take_back(request.POST.get("batch", ""), actor=actor))
    return redirect(filters.link("queue"))


def _alarms(case: Case) -> set[str]:
    return {finding.code for finding in case.findings} & _ALARMING


def _report(request: HttpRequest, verb: str, outcome: bulk.BulkResult) -> None:
    if outcome.done:
        messages.success(request, f"{verb} {outcome.done} held write{pluralize(outcome.done)}.")
    for cause, count in outcome.left.items():
        messages.warning(request, f"{count} left unchanged. {cause}")
