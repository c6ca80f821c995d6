"""Erasure requests, and erasures on the way to their certificate."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance.actions import erase
from governance.models import Erasure, ErasureStatus
from governance.queries import erasures, probe
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from review.access import console
from review.oversight.common import page

_WAITING = (ErasureStatus.REQUESTED, *erasures.UNFINISHED)
_CLOSED = (ErasureStatus.DECLINED, ErasureStatus.FULFILLED, ErasureStatus.CERTIFIED)


@console(get=OVERSEERS)
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    closed = request.GET.get("show") == "closed"
    found = erasures.listed(_CLOSED if closed else _WAITING, actor=actor, cursor=request.GET.get("cursor"))
    rows = [(each, erasures.target_of(each), erasures.reason_of(each)) for each in found.items]
    return page(request, "erasures", found=found, rows=rows, closed=closed)


@console(get=OVERSEERS)
def show(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    erasure = erasures.find(uid, actor=actor)
    return redirect("certificate", uid) if erasure.certificate else erasure_page(request, erasure)


def erasure_page(request: HttpRequest, erasure: Erasure, **context: Any) -> HttpResponse:
    return page(
        request,
        "erasure",
        erasure=erasure,
        target=erasures.target_of(erasure),
        reason=erasures.reason_of(erasure),
        unfinished=erasure.status in erasures.UNFINISHED,
        checks=[(each, probe.MEANINGS.get(each["name"])) for each in erasure.checks],
        **context,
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
