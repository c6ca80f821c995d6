"""Legal holds: the list, placing one, and releasing it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance import inputs
from governance.actions.privacy import legal_holds as actions
from governance.errors import Invalid
from governance.queries import legal_holds
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from review.access import console
from review.oversight.common import lines, page, posted, refusals_on, split


class HoldForm(forms.Form):
    subject = forms.CharField(label="Whole name", required=False)
    aliases = forms.CharField(
        required=False, widget=lines(2), help_text="Other names, handles or addresses, one on each line."
    )
    scope = forms.CharField(
        required=False, help_text="Alone, all of this scope is held. With a name, that person only there."
    )
    memory = forms.CharField(label="Memory id", required=False, help_text="To hold one memory instead.")
    reason = forms.CharField(widget=lines(2), help_text="The matter that it is for.")

    def described(self) -> actions.NewHold:
        given = self.cleaned_data | {"aliases": split(self.cleaned_data["aliases"])}
        if bool(given["subject"] or given["scope"]) == bool(given["memory"]):
            raise Invalid("Give a name or a scope, or else a memory's id.")
        return inputs.parse(actions.NewHold, {name: value for name, value in given.items() if value})


class ReleaseForm(forms.Form):
    reason = forms.CharField(label="Reason to release", required=False, widget=lines(2))


@console(get=OVERSEERS)
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    released = request.GET.get("show") == "released"
    found = legal_holds.listed(
        "released" if released else "active", actor=actor, cursor=request.GET.get("cursor")
    )
    return page(request, "holds", found=found, released=released)


@console(get=ADMINS, post=ADMINS)
def place(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = HoldForm(posted(request), initial={"memory": request.GET.get("memory")})
    if form.is_valid():
        with refusals_on(form):
            hold = actions.place(form.described(), actor=actor)
            messages.success(
                request, "The hold is placed. No erasure or retention will touch what it covers."
            )
            return redirect("hold", hold.uid)
    return page(request, "hold_new", form=form)


@console(get=OVERSEERS, post=ADMINS)
def show(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    form = ReleaseForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            actions.release(uid, form.cleaned_data["reason"], actor=actor)
            messages.success(request, "The hold is released. Requests that it stopped still need approval.")
            return redirect("hold", uid)
    return page(request, "hold", hold=legal_holds.find(uid, actor=actor), form=form)
