"""Where notifications go."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from governance.actions.webhooks import failures, subscribe
from governance.models.base import new_uid
from governance.queries import webhooks
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from review.access import console
from review.oversight.common import page, posted, refusals_on


class WebhookForm(forms.Form):
    uid = forms.CharField(required=False, widget=forms.HiddenInput)
    url = forms.CharField(
        label="Address", help_text="Such as https://example.com/hooks. It is sent ids, never text."
    )
    label = forms.CharField(required=False, help_text="What it is for, to tell it from others on that host.")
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
            _, secret = subscribe.add(**form.cleaned_data, actor=actor)
            form = WebhookForm()
    endpoints = webhooks.listed(actor=actor)
    return page(request, "webhooks", form=form, secret=secret, endpoints=endpoints, next_uid=new_uid())


@console(get=OVERSEERS)
def show(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    found = webhooks.undelivered(uid, actor=actor, cursor=request.GET.get("cursor"))
    return page(request, "webhook", endpoint=webhooks.endpoint(uid, actor=actor), found=found)


@console(get=(), post=ADMINS)
def retry(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    count = failures.retry(uid, actor=actor)
    messages.success(request, f"{count:,} message{pluralize(count)} will be sent again.")
    return redirect("webhook", uid)


@console(get=(), post=ADMINS)
def discard(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    count = failures.discard(uid, actor=actor)
    messages.success(request, f"{count:,} message{pluralize(count)} discarded.")
    return redirect("webhook", uid)


@console(get=(), post=ADMINS)
def remove(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    subscribe.remove(uid, actor=actor)
    messages.success(request, "The webhook is removed.")
    return redirect("webhooks")
