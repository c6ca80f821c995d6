"""Where notifications go."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance.actions.webhooks import subscribe as actions
from governance.queries import webhooks
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from review.access import console
from review.oversight.common import page, posted, refusals_on


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address", help_text="Such as https://example.com/hooks. It is sent ids, never text."
    )
    topics = forms.MultipleChoiceField(
        choices=list(webhooks.TOPICS.items()),
        initial=list(webhooks.TOPICS),
        widget=forms.CheckboxSelectMultiple,
    )


@console(get=OVERSEERS, post=ADMINS)
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, secret = WebhookForm(posted(request)), None
    if form.is_valid():
        with refusals_on(form):
            _, secret = actions.add(form.cleaned_data["url"], form.cleaned_data["topics"], actor=actor)
            form = WebhookForm()
    return page(request, "webhooks", form=form, secret=secret, endpoints=webhooks.listed(actor=actor))


@console(get=(), post=ADMINS)
def remove(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    actions.remove(uid, actor=actor)
    messages.success(request, "The webhook is removed.")
    return redirect("webhooks")
