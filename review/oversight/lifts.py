"""Lifting an erasure, when the person agrees to be remembered again."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance.actions.privacy import lifts as actions
from governance.queries import erasures, lifts
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from review.access import console
from review.oversight.common import lines, page, posted, refusals_on


class ConsentForm(forms.Form):
    reason = forms.CharField(label="How did they agree?", widget=lines(2), help_text="Kept for the audit.")


@console(get=OVERSEERS, post=ADMINS)
def lift(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    erasure, form = erasures.find_certified(uid, actor=actor), ConsentForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            done = actions.lift(uid, form.cleaned_data["reason"], actor=actor)
            if others := ", ".join(done.still_refused_by):
                messages.warning(
                    request, f"Lifted, but erasure {others} still turns one of these names away."
                )
            return redirect("erasure-lift", uid)
    state = {"lift": lifts.of([erasure]).get(erasure.id), "blocks": bool(lifts.blocked_by(erasure))}
    return page(request, "lift", erasure=erasure, form=form, **state)
