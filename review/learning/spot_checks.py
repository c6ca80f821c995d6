"""Spot checks: the error rates, the list, and answering one."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance import inputs
from governance.actions.learning import spot_checks as actions
from governance.models import CheckAnswer, ReviewStatus, RuleStatus
from governance.queries.actors import DECIDERS, Actor
from governance.queries.learning import verdicts
from governance.queries.learning.verdicts import Settled
from review import charts
from review.access import console
from review.learning.rules import page
from review.oversight.common import PERIODS, period_of, posted, refusals_on

_STATUSES = ("open", *CheckAnswer.values)


class AnswerForm(forms.Form):
    reason = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2, "data-key": "r"}),
        help_text="Optional. Press r to type one, and Esc to use the keys again.",
    )


@console()
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    days, period = period_of(request)
    status = next((each for each in _STATUSES if each == request.GET.get("status")), "open")
    rates = [(by.label, rate) for by, rate in verdicts.error_rates(period.since, actor=actor).items()]
    return page(
        request,
        "spot_checks",
        days=days,
        periods=PERIODS,
        rates=rates,
        chart=charts.error_rates("Share of automatic verdicts found wrong", rates),
        status=status,
        statuses=_STATUSES,
        found=verdicts.checks(status, actor=actor, cursor=request.GET.get("cursor")),
        waiting=verdicts.open_count(actor=actor),
        first=verdicts.next_check(actor=actor),
        share=actor.policy.settings.spot_check_rate,
    )


@console(post=DECIDERS)
def show(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    check, form = verdicts.find_check(uid, actor=actor), AnswerForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            answer, _, choice = request.POST.get("answer", "").partition(":")
            given = inputs.parse(
                actions.Answer, {"answer": answer, "choice": choice or None, **form.cleaned_data}
            )
            return _go_on(request, actor, check, actions.answer(uid, given, actor=actor), bool(choice))
    return page(
        request,
        "spot_check",
        check=check,
        verdict=check.verdict,
        form=form,
        corrections=actions.corrections(check) if check.stands else [],
        is_own=check.memory.source.name == actor.name,
    )


def _go_on(request: HttpRequest, actor: Actor, before: Settled, done: Settled, chose: bool) -> HttpResponse:
    verdict, was = done.verdict, before.verdict.rule
    if was and verdict.rule and was.status != verdict.rule.status == RuleStatus.STOPPED:
        messages.warning(request, "With that, its rule has proved wrong and has stopped itself.")
    if verdict.answer == CheckAnswer.RIGHT:
        messages.success(request, "Counted as right.")
    elif not verdict.review:
        messages.warning(request, "Counted as wrong. The write has changed since, and is left as it is.")
    elif verdict.review.status == ReviewStatus.DECIDED:
        messages.success(request, "Counted as wrong, and put right.")
    elif chose:
        messages.warning(request, "Counted as wrong. Other memories are concerned now, so decide it here.")
        return redirect("review", verdict.review.uid)
    else:
        messages.success(request, "Counted as wrong. The write waits in the queue.")
    following = verdicts.next_check(actor=actor)
    return redirect("spot-check", following) if following else redirect("spot-checks")
