"""Commenting on a review and assigning it, without leaving its page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.actions.reviews import assign as assigning
from governance.actions.reviews import comment as commenting
from governance.queries import teamwork
from governance.queries.actors import DECIDERS, Actor
from review import access


@access.console(post=DECIDERS)
def comments(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    if request.method == "POST":
        commenting.comment(id, request.POST.get("text", "").replace("\r\n", "\n"), actor=actor)
    return _panel(request, actor, id)


@access.console(get=(), post=DECIDERS)
def assign(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    assigning.assign(id, request.POST.get("user"), actor=actor)
    return _panel(request, actor, id)


def _panel(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    review = teamwork.review(uid, actor=actor)
    if not access.is_fragment(request):
        return redirect("review", uid)
    return render(request, "teamwork/review.html", {"review": review})
