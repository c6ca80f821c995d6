"""Deciding many reviews at once: groups of like ones, a preview, the decision, and its undo."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from governance.actions.reviews import bulk, preview
from governance.errors import Invalid, NotFound
from governance.models import Choice
from governance.queries import bulk_decisions, like_reviews, paging, reviews
from governance.queries.actors import DECIDERS, Actor
from review import access
from review.oversight.drafts import Drafts
from review.views.filters import QueueFilters, number_in
from review.views.queue import frame

_DONE = {"old": "Rejected", "new": "Accepted", "both": "Accepted"}


@access.console()
def groups(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = _of_open_reviews(request)
    page = like_reviews.groups(filters.wanted(actor), actor=actor, cursor=request.GET.get("cursor"))
    return render(
        request, "queue/groups.html", frame(request, filters, actor) | {"page": page, "tab": "groups"}
    )


@access.console()
def past(request: HttpRequest, actor: Actor) -> HttpResponse:
    page = bulk_decisions.listed(actor=actor, cursor=request.GET.get("cursor"))
    context = frame(request, QueueFilters(request), actor) | {"page": page, "tab": "past"}
    return render(request, "queue/bulk_decisions.html", context)


@access.console(get=(), post=DECIDERS)
def select(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Ticked rows wait in the session, as an address could not hold many."""
    ticked = sorted({uid for sent in request.POST.getlist("review") for uid in sent.split() if uid.isalnum()})
    token = Drafts(request, actor).add({"reviews": ticked}) if ticked else ""
    return redirect(QueueFilters(request).link("bulk", selection=token))


@access.console(get=DECIDERS, post=DECIDERS)
def decide(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = _of_open_reviews(request)
    if request.method == "POST":
        return _decide(request, filters, actor)
    choice, token = request.GET.get("choice", Choice.OLD), request.GET.get("selection", "")
    ticked = (Drafts(request, actor).read(token) or {}).get("reviews")
    if token and not ticked:
        raise NotFound("This selection ended with its sign-in. Go back to the queue to make it again.")
    found = preview.preview(filters.wanted(actor), ticked, choice, actor=actor)
    start = number_in(request.GET, "cursor") or 0
    end = start + paging.DEFAULT_LIMIT
    shown = found.by_urgency[start:end]
    cases = reviews.among([item.uid for item in shown], actor=actor)
    context = {
        "section": "queue",
        "filters": filters,
        "choice": choice,
        "preview": found,
        "ready": len(found.ready),
        "left_out": len(found.items) - len(found.ready),
        "alarms": sorted(found.alarms.items()),
        "items": _packed(found.versions),
        "is_selection": bool(ticked),
        "draft": f"{filters.link('bulk', selection=token)}#reason",
        "page": paging.Page(
            [(cases[item.uid], item.left_out) for item in shown], str(end) if end < len(found.items) else None
        ),
    }
    return render(request, "queue/bulk.html", context)


def _decide(request: HttpRequest, filters: QueueFilters, actor: Actor) -> HttpResponse:
    """Only what the preview showed is decided, never what the filter has come to match since."""
    sent = request.POST
    versions = dict(item.partition(":")[::2] for item in sent.get("items", "").split())
    choice, reason = sent.get("choice", ""), sent.get("reason", "")
    result = bulk.decide_all(versions, choice, reason, actor=actor, batch=number_in(sent, "batch"))
    if result.remaining:
        fields = {"items": _packed(result.remaining), "choice": choice, "reason": reason}
        return _go_on(request, _DONE[choice], result, fields)
    _report(request, _DONE[choice], result)
    return redirect(filters.link("queue", batch=str(result.batch or "")))


@access.console(get=DECIDERS, post=DECIDERS)
def take_back(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method != "POST":  # a reload while a long undo was under way
        return redirect("bulk-decisions")
    if not (batch := number_in(request.POST, "batch")):
        raise Invalid("batch: name the bulk decision to undo")
    result = bulk.take_back(batch, actor=actor, before=number_in(request.POST, "before"))
    if result.before:
        return _go_on(request, "Reopened", result, {"before": result.before})
    _report(request, "Reopened", result)
    return redirect(_of_open_reviews(request).link("queue"))


def _of_open_reviews(request: HttpRequest) -> QueueFilters:
    filters = QueueFilters(request)
    for name in ("status", "bulk"):
        filters.given.pop(name, None)
    return filters


def _packed(versions: dict[str, str]) -> str:
    """As one field, since a form may have only so many."""
    return " ".join(f"{uid}:{version}" for uid, version in versions.items())


def _go_on(request: HttpRequest, verb: str, result: bulk.BulkResult, fields: dict[str, Any]) -> HttpResponse:
    """A page that says how far it has got, and sends the rest."""
    done, left = (number_in(request.POST, name) or 0 for name in ("done", "left"))
    fields |= {"batch": result.batch or "", "done": done + result.done, "left": left + result.left.total()}
    context = {
        "section": "queue",
        "verb": verb,
        "result": result,
        "done": fields["done"],
        "fields": [*fields.items()],
    }
    return render(request, "queue/bulk_progress.html", context)


def _report(request: HttpRequest, verb: str, result: bulk.BulkResult) -> None:
    if done := result.done + (number_in(request.POST, "done") or 0):
        messages.success(request, f"{verb} {done:,} held write{pluralize(done)}.")
    if earlier := number_in(request.POST, "left"):
        messages.warning(request, f"{earlier:,} left unchanged, since something else had changed them.")
    for cause, count in result.left.most_common(5):
        messages.warning(request, f"{count:,} left unchanged. {cause}")
    if rest := sum(count for _, count in result.left.most_common()[5:]):
        messages.warning(request, f"{rest:,} left unchanged for other causes.")
