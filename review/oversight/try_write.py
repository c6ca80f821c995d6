"""The page on which a write is tried."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from governance import limits
from governance.actions import try_write as actions
from governance.actions.try_write import Effect, Step, TriedStep
from governance.actions.write import Result
from governance.queries import sources
from governance.queries.actors import DECIDERS, Actor
from review.access import console
from review.oversight.common import lines, page, posted, refusals_on, split

_PASSED = {
    Step.ERASED_SUBJECTS: "It names nobody who was erased.",
    Step.GROUNDING: "The evidence supports the claim.",
    Step.DUPLICATES: "It repeats nothing.",
    Step.RESERVATION: "It needs none.",
    Step.TRIPWIRES: "None was tripped.",
    Step.CONFLICTS: "Nothing stands in its way.",
}
_TONES = {
    Effect.PASSED: "good",
    Effect.REFUSES: "bad",
    **dict.fromkeys((Effect.UNVERIFIED, Effect.STALE, Effect.HOLDS, Effect.FOUND), "warn"),
    **dict.fromkeys((Effect.REPEAT, Effect.SETTLED), "info"),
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
        return {name: value for name, value in given.items() if value}


def _shown(tried: TriedStep, result: Result) -> dict[str, Any]:
    return {
        "name": tried.step.name.replace("_", " ").capitalize(),
        "verdict": tried.effect.value,
        "tone": _TONES.get(tried.effect, "plain"),
        "note": _note(tried, result),
        "reasons": tried.reasons,
    }


def _note(tried: TriedStep, result: Result) -> str:
    if tried.effect == Effect.REPEAT:
        return f"It repeats {'its own write, which is held' if result.review else 'an active memory'}."
    if tried.effect == Effect.UNGROUNDED:
        return "It has no evidence, and policy asks for none."
    if tried.effect != Effect.PASSED:
        return ""
    if tried.step == Step.GROUNDING and result.memory and (support := result.memory.support):
        return f"The model {support['model']} finds the claim in the evidence: {support['score']:.3f}."
    return _PASSED[tried.step]


@console(get=DECIDERS, post=DECIDERS)
def try_write(request: HttpRequest, actor: Actor) -> HttpResponse:
    names = [source.name for source in sources.listed(actor=actor, limit=limits.PAGE).items]
    form = WriteForm(posted(request), initial={"source": request.GET.get("source") or next(iter(names), "")})
    verdict: dict[str, Any] = {}
    if form.is_valid():
        with refusals_on(form):
            result, steps = actions.try_write(form.cleaned_data["source"], form.as_write(), actor=actor)
            going, staying = actions.fates(result, actor=actor)
            verdict = {
                "going": going,
                "staying": staying,
                "result": result,
                "steps": [_shown(each, result) for each in steps],
                "words": [word for reason in result.reasons for word in reason.words],
            }
    return page(request, "try_write", form=form, names=names, **verdict)
