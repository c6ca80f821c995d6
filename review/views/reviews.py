"""One review: looking at it, claiming it, deciding it and taking that back."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance import clock, inputs, limits
from governance.actions.reviews import claim, decide, undo
from governance.errors import Conflict, Invalid
from governance.models import Choice, ReviewStatus, Status
from governance.queries import background, like_reviews, memories, queue, reviews
from governance.queries.actors import DECIDERS, Actor
from governance.queries.reviews import Case
from review import access, marking
from review.views import exhibits
from review.views.filters import QueueFilters
from review.views.queue import frame, go_on


@access.console(post=DECIDERS)
def show(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    if request.method == "POST":
        return _decide(request, actor, id)
    return _page(request, actor, reviews.find(id, actor=actor), seen=request.GET.get("seen"))


@access.console(post=DECIDERS)
def watch(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    """What has happened to a review since it was shown. Opening it POSTs here, which claims it."""
    if request.method == "POST":
        claim.take(id, actor=actor)
    case = reviews.find(id, actor=actor)
    context = _watching(case, actor) | {
        "filters": QueueFilters(request),
        "changed": request.GET.get("version") != case.version,
        "seen": request.GET.get("seen", ""),
    }
    return render(request, "queue/watch.html", context)


@access.console(get=(), post=DECIDERS)
def take_over(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    claim.take(id, actor=actor, take_over=True)
    return redirect(QueueFilters(request).link("review", id, seen=request.GET.get("seen", "")))


@access.console(get=(), post=DECIDERS)
def take_back(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    filters = QueueFilters(request)
    undo.undo(id, actor=actor, version=request.POST.get("version", ""))
    messages.success(request, "The decision is undone, and the review is open again.")
    return redirect(filters.link("review", id, status="", bulk=""))


def _decide(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    filters, sent = QueueFilters(request), request.POST
    fields = {name: sent.get(name, "") for name in ("choice", "version", "reason")}
    if fields["choice"] == Choice.EDIT:
        fields["text"] = marking.as_typed(sent.get("text", ""))
    try:
        decide.decide(uid, inputs.parse(decide.Decision, fields), actor=actor)
    except (Conflict, Invalid) as problem:
        case = reviews.find(uid, actor=actor)
        seen = sent.get("seen") if sent.get("version") != case.version else None
        return _page(request, actor, case, seen=seen, status=problem.status, refusal=problem, typed=fields)
    return go_on(filters, actor, after=uid, decided=True)


def _page(
    request: HttpRequest, actor: Actor, case: Case, seen: str | None, status: int = 200, **more: Any
) -> HttpResponse:
    """`seen` lists the rivals that the reader had before them, if that is out of date."""
    filters, review = QueueFilters(request), case.review
    wanted = filters.wanted(actor)
    if review.status == ReviewStatus.WITHDRAWN:
        case = reviews.against_today(case, actor=actor)
    held, rivals = exhibits.sides(case)
    previous, following, ahead = queue.around(review, wanted, actor=actor)
    is_open = review.status == ReviewStatus.OPEN
    uids = [rival.uid for rival in case.rivals]
    context = _watching(case, actor) | {
        "held": held,
        "rivals": rivals,
        "more_rivals": len(uids) - len(rivals),
        "evidence": exhibits.evidence(case.memory, case.findings),
        "precedents": background.precedents(case, actor=actor),
        "previous": previous,
        "following": following,
        "position": _position(ahead, wanted, actor) if review.status == wanted.status else None,
        "is_open": is_open,
        "is_own": case.memory.source.name == actor.name,
        "has_expired": case.memory.status_at(clock.now()) == Status.EXPIRED,
        "seen": ",".join(uids[: limits.RIVALS_SHOWN]) or "none",
    }
    if is_open and any(finding.code == queue.BURST for finding in case.findings):
        burst = queue.QueueFilter(reason=queue.BURST, source=case.memory.source.name)
        context["burst"], context["burst_is_larger"] = queue.rough_total(burst, actor=actor)
    elif is_open and actor.role in DECIDERS:
        context["like"] = like_reviews.shared_by(case, actor=actor)
    if not is_open and review.choice == Choice.EDIT:
        context["rewritten"] = memories.among([case.memory.superseded_by], actor=actor)
    if seen and is_open:
        before = seen.split(",")[: limits.RIVALS_SHOWN]
        context["departed"] = memories.among([uid for uid in before if uid not in uids], actor=actor)
        context["arrived"] = [side.memory for side in rivals if side.memory.uid not in before]
    return render(
        request, "queue/review.html", frame(request, filters, actor) | context | more, status=status
    )


def _position(ahead: int, wanted: queue.QueueFilter, actor: Actor) -> str | None:
    total, more = queue.rough_total(wanted, actor=actor)
    if ahead >= total and not more:  # the filters leave this review out
        return None
    place = f"{ahead + 1:,}" if ahead < queue.COUNTED else f"{ahead:,}+"
    return f"{place} of {total:,}{'+' if more else ''}"


def _watching(case: Case, actor: Actor) -> dict[str, Any]:
    held_by = queue.claim_on(case.review)
    other = held_by if held_by and held_by.holder != actor.name else None
    # The way to the next review has just claimed it, and to do so again would cost a commit.
    is_claimed = held_by and not other and held_by.until - clock.now() > claim.LASTS * 0.9
    return {"case": case, "review": case.review, "others_claim": other, "is_claimed": is_claimed}
