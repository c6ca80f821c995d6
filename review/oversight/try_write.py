"""A dry run of one write, with the verdict of each of the pipeline's steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from governance import limits
from governance.actions.write import Outcome, Result, write
from governance.models import TRIPWIRES, Grounding
from governance.queries import actors, sources
from governance.queries.actors import DECIDERS, Actor
from governance.rules.reasons import Reason
from review.access import console
from review.oversight.common import lines, page, posted, refusals_on, split

_ERASED, _GROUNDING, _DUPLICATE, _RESERVATION, _TRIPWIRES, _CONFLICT = range(6)
_STEPS = (
    ("Erased subjects", "It names nobody who was erased."),
    ("Grounding", "The evidence supports the claim."),
    ("Duplicates", "It repeats nothing."),
    ("Reservation", "It needs none."),
    ("Tripwires", "None was tripped."),
    ("Conflicts", "Nothing stands in its way."),
)
_STEP_OF = {
    "previously_erased": _ERASED,
    **dict.fromkeys(TRIPWIRES, _TRIPWIRES),
    **dict.fromkeys(
        ("key_conflict", "contradiction", "model_contradiction", "not_judged", "outranked"), _CONFLICT
    ),
}


class WriteForm(forms.Form):
    source = forms.CharField(label="As the source", widget=forms.TextInput({"list": "source-names"}))
    key = forms.CharField(required=False)
    text = forms.CharField(label="Claim", widget=lines())
    evidence = forms.CharField(required=False, widget=lines(), help_text="The words that support the claim.")
    speaker = forms.CharField(required=False, help_text="Who “I” is in the evidence.")
    subjects = forms.CharField(required=False, help_text="With commas between; else read from the claim.")
    scope = forms.CharField(required=False)
    audience = forms.CharField(initial="tenant", required=False, help_text="tenant, private or group:NAME.")
    document = forms.CharField(required=False, help_text="The id of the document that holds the evidence.")

    def as_write(self) -> dict[str, Any]:
        given = self.cleaned_data | {"source": None, "subjects": split(self.cleaned_data["subjects"], ",")}
        # Browsers send every line break as CR LF, which an agent would not.
        given |= {name: given[name].replace("\r\n", "\n") for name in ("text", "evidence")}
        return {name: value for name, value in given.items() if value} | {"dry_run": True}


@dataclass(frozen=True)
class Step:
    name: str
    verdict: str
    tone: str
    note: str = ""
    reasons: Sequence[Reason] = ()


def steps_of(result: Result, has_evidence: bool) -> list[Step]:
    repeats = result.outcome == Outcome.DUPLICATE or result.review is not None  # a dry run opens no review
    refused = result.outcome == Outcome.REFUSED
    last = _GROUNDING if refused else _DUPLICATE if repeats else _CONFLICT
    steps = []
    for number, (name, passed) in enumerate(_STEPS):
        reasons = [each for each in result.reasons if _STEP_OF.get(each.code, _GROUNDING) == number]
        if repeats and number == _DUPLICATE:
            what = "its own write, which is held" if result.review else "an active memory"
            steps.append(Step(name, "Repeat", "info", f"It repeats {what}."))
        elif reasons and not repeats:
            steps.append(Step(name, *_objection(result, number), reasons=reasons))
        elif number > last:
            steps.append(Step(name, "Not reached", "plain"))
        elif number == _GROUNDING and not has_evidence:
            steps.append(Step(name, "Ungrounded", "plain", "It has no evidence, and policy asks for none."))
        elif number == _GROUNDING and result.memory and (support := result.memory.support):
            note = f"The model {support['model']} finds the claim in the evidence: {support['score']:.3f}."
            steps.append(Step(name, "Passed", "good", note))
        else:
            steps.append(Step(name, "Passed", "good", passed))
    return steps


def _objection(result: Result, step: int) -> tuple[str, str]:
    if result.outcome == Outcome.REFUSED and step <= _GROUNDING:
        return "Refuses", "bad"
    if step == _GROUNDING and result.memory and result.memory.grounding == Grounding.UNVERIFIED:
        return "Unverified", "warn"
    if step != _CONFLICT:
        return "Holds", "warn"
    return ("Found", "warn") if result.outcome == Outcome.QUARANTINED else ("Settled by policy", "info")


@console(get=DECIDERS, post=DECIDERS)
def try_write(request: HttpRequest, actor: Actor) -> HttpResponse:
    names = [source.name for source in sources.listed(actor=actor, limit=limits.PAGE).items]
    form = WriteForm(posted(request), initial={"source": request.GET.get("source") or next(iter(names), "")})
    verdict: dict[str, Any] = {}
    if form.is_valid():
        with refusals_on(form):
            [result] = write(
                [form.as_write()], actor=actors.as_source(form.cleaned_data["source"], actor=actor)
            )
            if result.problem:
                raise result.problem
            verdict = {
                "result": result,
                "steps": steps_of(result, bool(form.cleaned_data["evidence"])),
                "words": [word for reason in result.reasons for word in reason.words],
            }
    return page(request, "try_write", form=form, names=names, **verdict)
