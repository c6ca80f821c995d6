"""Erasure requests, and erasures on the way to their certificate."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance.actions import erase
from governance.models import Erasure, ErasureStatus
from governance.queries import deadlines, erasures, legal_holds, probe
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from review.access import console
from review.oversight.common import page

_CLOSED = (ErasureStatus.DECLINED, ErasureStatus.FULFILLED, ErasureStatus.CERTIFIED)


@console(get=OVERSEERS)
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    closed = request.GET.get("show") == "closed"
    cursor = request.GET.get("cursor")
    if closed:
        found = erasures.listed(_CLOSED, actor=actor, cursor=cursor)
    else:
        found = deadlines.waiting(actor=actor, cursor=cursor)
    return page(request, "erasures", found=found, requests=request_rows(found.items, actor), closed=closed)


def request_rows(found: Iterable[Erasure], actor: Actor) -> list[dict[str, Any]]:
    holds, rows = legal_holds.active(actor=actor), []
    for erasure in found:
        target, is_open = erasures.target_of(erasure), erasure.status in deadlines.OPEN
        rows.append(
            {
                "erasure": erasure,
                "target": target,
                "reason": erasures.reason_of(erasure),
                "due_at": deadlines.due_at(erasure, actor=actor) if is_open else None,
                "overdue": deadlines.is_overdue(erasure, actor=actor),
                "on_hold": is_open
                and target
                and any(legal_holds.is_on(each, target, actor.tenant) for each in holds),
            }
        )
    return rows


@console(get=OVERSEERS)
def show(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    erasure = erasures.find(uid, actor=actor)
    return redirect("certificate", uid) if erasure.certificate else _erasure_page(request, actor, erasure)


def _erasure_page(request: HttpRequest, actor: Actor, erasure: Erasure) -> HttpResponse:
    return page(
        request,
        "erasure",
        erasure=erasure,
        target=erasures.target_of(erasure),
        reason=erasures.reason_of(erasure),
        first=erasures.first_approval(erasure),
        has_paperwork=erasures.has_paperwork(erasure),
        due_at=deadlines.due_at(erasure, actor=actor) if erasure.status in deadlines.OPEN else None,
        unfinished=erasure.status in erasures.UNFINISHED,
        checks=[(each, probe.MEANINGS.get(each["name"])) for each in erasure.checks],
    )


@console(get=(), post=ADMINS)
def decline(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    erase.decline(uid, request.POST.get("reason", ""), actor=actor)
    messages.success(request, "The request is declined. Nothing was erased.")
    return redirect("erasures")


@console(get=(), post=ADMINS)
def resume(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    erase.resume(uid, actor=actor)
    return redirect("erasure", uid)
