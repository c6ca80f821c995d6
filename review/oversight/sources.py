"""Sources: their trust, their tokens, and suspending them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance import clock
from governance.actions import sources as source_actions
from governance.actions import tokens
from governance.models import Role
from governance.queries import sources, trust_history
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from review import charts
from review.access import console
from review.oversight.common import page, posted, refusals_on, split

_STEPS_LISTED, _TOKENS_LISTED = 5, 20


class TokenForm(forms.Form):
    source = forms.CharField(help_text="The name that its writes will carry. A new name makes a new source.")
    role = forms.ChoiceField(choices=Role.choices, help_text="Give an AI agent only the agent role.")
    groups = forms.CharField(
        required=False, help_text="Groups whose memories it may read, with commas between."
    )
    label = forms.CharField(required=False, help_text="What it is for, to tell it from the source's others.")
    scope = forms.CharField(
        required=False, help_text="The only customer or project that it can reach. Empty for any."
    )
    days = forms.IntegerField(
        label="Lasts, in days", required=False, min_value=1, max_value=36_500, help_text="Empty for no end."
    )


@console()
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    found, now = sources.listed(actor=actor, cursor=request.GET.get("cursor")), clock.now()
    rows = [(source, source.ledger.standing.trust(now)) for source in found.items]
    return page(request, "sources", found=found, rows=rows)


@console()
def show(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    source = sources.find(name, actor=actor)
    steps, curve = trust_history.of(source, actor=actor)
    dots = [
        (
            step.at,
            step.after,
            charts.GREEN if step.wins > step.losses else charts.RED,
            f"{step.before:.2f} to {step.after:.2f}",
        )
        for step in steps
    ]
    context: dict[str, Any] = {}
    if actor.role in OVERSEERS:
        cursor = request.GET.get("cursor")
        context["tokens"] = sources.tokens(actor=actor, source=source, limit=_TOKENS_LISTED, cursor=cursor)
        context["token_rows"] = [(each, each.state_at(clock.now())) for each in context["tokens"].items]
    return page(
        request,
        "source",
        source=source,
        score=curve[-1][1],
        chart=charts.line("Trust", curve, dots),
        steps=steps[::-1][:_STEPS_LISTED],
        overrides=actor.policy.sources.get(name, {}),
        **context,
    )


@console(get=(), post=ADMINS)
def suspend(request: HttpRequest, actor: Actor, name: str, suspended: bool) -> HttpResponse:
    source_actions.suspend(name, suspended, request.POST.get("reason", ""), actor=actor)
    messages.success(
        request, "Suspended: its tokens no longer work." if suspended else "Its tokens work again."
    )
    return redirect("source", name)


@console(get=ADMINS, post=ADMINS)
def create_token(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = TokenForm(posted(request), initial={"source": request.GET.get("source")})
    if form.is_valid():
        given = form.cleaned_data
        with refusals_on(form):
            token, secret = tokens.create(
                given["source"],
                given["role"],
                split(given["groups"], ","),
                actor=actor,
                scope=given["scope"] or None,
                ttl_seconds=given["days"] and given["days"] * 86_400,
                label=given["label"] or None,
            )
            return page(request, "token_made", token=token, secret=secret, section="sources")
    return page(request, "token_new", form=form, section="sources")


@console(get=(), post=ADMINS)
def rotate_token(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    token, secret = tokens.rotate(uid, actor=actor)
    return page(request, "token_made", token=token, secret=secret, rotated=True, section="sources")


@console(get=(), post=ADMINS)
def revoke_token(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    token = tokens.revoke(uid, actor=actor)
    messages.success(request, "The token is revoked.")
    return redirect("source", token.source.name)
