"""Rules: suggestions and their backtests, writing one by hand, retiring one, and reopening its verdicts."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance import inputs
from governance.actions.learning import reopen
from governance.actions.learning import rules as actions
from governance.errors import Invalid
from governance.models import Source
from governance.queries.actors import ADMINS, Actor
from governance.queries.learning import rules, suggestions, verdicts
from governance.rules import learning
from review.access import console
from review.oversight.common import Moment, lines, posted, refusals_on


class RuleForm(forms.Form):
    source = forms.ChoiceField(label="Writes from")
    reasons = forms.MultipleChoiceField(
        label="Held only because",
        widget=forms.CheckboxSelectMultiple,
        choices=[
            ("contradiction", "It contradicts a memory"),
            ("key_conflict", "Another text holds its key"),
            ("model_paraphrase", "A model, not a rule, found it in its evidence"),
            ("unsupported", "Its evidence does not bear it out"),
        ],
    )
    against = forms.ChoiceField(
        label="Opposing",
        choices=[("any", "Any memory, or none"), ("own", "Its own memories"), ("others", "Another source's")],
    )
    label = forms.ChoiceField(
        label="Only where",
        required=False,
        choices=[
            ("", "No further condition"),
            ("category", "The category is"),
            ("kind", "The source kind is"),
            ("key", "The key is"),
            ("key_prefix", "The key starts with"),
        ],
    )
    value = forms.CharField(required=False, help_text="The category, kind, key or prefix. Case is ignored.")
    choice = forms.ChoiceField(
        label="Then",
        choices=[
            ("new", "Keep the new, or accept it"),
            ("old", "Keep the old, or reject it"),
            ("both", "Keep both"),
        ],
    )

    def __init__(self, data: Any, actor: Actor) -> None:
        super().__init__(data)
        names = Source.objects.filter(tenant=actor.tenant).order_by("name").values_list("name", flat=True)
        self.fields["source"] = forms.ChoiceField(
            label="Writes from", choices=[(each, each) for each in names]
        )

    def described(self) -> actions.NewRule:
        given = dict(self.cleaned_data)
        label, value = given.pop("label"), given.pop("value")
        if bool(label) != bool(value):
            raise Invalid("value: goes with a choice under “Only where”. Give both, or neither.")
        return inputs.parse(actions.NewRule, given | ({label: value} if label else {}))


class RetireForm(forms.Form):
    reason = forms.CharField(label="Reason to retire it", required=False, widget=lines(2))


class ReopenForm(forms.Form):
    since = Moment(label="Settled since", required=False, help_text="Leave it empty for all.")


def page(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    form = context.get("form")
    return render(request, f"learning/{template}.html", context, status=422 if form and form.errors else 200)


def _tested(found: suggestions.Backtest, actor: Actor) -> dict[str, Any]:
    dissent = suggestions.dissent(found, actor=actor)
    return {"backtest": found, "dissent": dissent, "history": suggestions.HISTORY}


@console()
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    found = rules.listed(actor=actor, cursor=request.GET.get("cursor"))
    return page(
        request,
        "rules",
        suggestions=suggestions.listed(actor=actor),
        found=found,
        records=rules.records(found.items),
        fewest=learning.FEWEST_DECISIONS,
    )


@console(post=ADMINS)
def suggestion(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    if rule := suggestions.adopted_as(uid, actor=actor):  # by Back, or after a colleague
        messages.info(request, f"{rule.added_by} has adopted this suggestion.")
        return redirect("rule", rule.uid)
    if request.method == "POST":
        rule = actions.adopt(uid, actor=actor)
        messages.success(request, "The rule is adopted. It settles such writes from now on.")
        return redirect("rule", rule.uid)
    return page(request, "suggestion", **_tested(suggestions.find(uid, actor=actor), actor))


@console(get=ADMINS, post=ADMINS)
def write(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, tested = RuleForm(posted(request), actor), {}
    if form.is_valid():
        with refusals_on(form):
            wanted = form.described()
            if request.POST.get("step") == "save":
                rule = actions.add(wanted, actor=actor)
                messages.success(request, "The rule is saved. It settles such writes from now on.")
                return redirect("rule", rule.uid)
            tested = _tested(suggestions.backtest(wanted.terms, actor=actor), actor)
    return page(request, "rule_new", form=form, **tested)


@console(post=ADMINS)
def show(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    rule, step = rules.find(uid, actor=actor), request.POST.get("step")
    retiring = step == "retire" if step else not rule.ended_at
    form = RetireForm(posted(request)) if retiring else ReopenForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            if retiring:
                actions.retire(uid, form.cleaned_data["reason"], actor=actor)
                messages.success(request, "The rule is retired. Such writes wait for a person again.")
            else:
                messages.success(request, _told(reopen.all_of(uid, form.cleaned_data["since"], actor=actor)))
            return redirect("rule", uid)
    [(_, settled, checks)] = rules.records([rule])
    found = verdicts.of_rule(rule, actor=actor, cursor=request.GET.get("cursor"))
    return page(
        request, "rule", rule=rule, settled=settled, checks=checks, found=found, form=form, retiring=retiring
    )


def _told(done: reopen.Reopened) -> str:
    left = f" Left: {done.left} found right, reopened before or changed since." if done.left else ""
    return f"Sent to the queue: {done.reopened}.{left}" + (
        " There are more: reopen again." if done.more else ""
    )
