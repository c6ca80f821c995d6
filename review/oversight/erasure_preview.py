"""From naming what to erase, by way of a preview, to a typed confirmation.

The target travels from step to step in the form, so a name is never in a URL or the session.
"""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from pydantic import ValidationError

from governance import inputs
from governance.actions.erase import confirming
from governance.errors import Conflict, Invalid, NotFound, Problem
from governance.models import Erasure, ErasureStatus, Memory, Sentence
from governance.queries import closure, erasures
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from governance.queries.closure import Closure, Target
from review.access import console
from review.oversight.certificates import certificate_page
from review.oversight.common import lines, page, refusals_on, split
from review.oversight.erasures import erasure_page

CONFIRMATION = "erase"
_SHOWN = 50
_WHY = {
    "part_of_name": "Holds a part of the name",
    "unscoped": "Is shared between scopes",
    "cites_redacted_text": "Rests on evidence that will be redacted",
}


class TargetForm(forms.Form):
    subject = forms.CharField(label="Whole name", required=False, help_text="Case and accents do not matter.")
    aliases = forms.CharField(
        required=False, widget=lines(2), help_text="Other names, handles or addresses, one on each line."
    )
    scope = forms.CharField(required=False, help_text="Leave it empty to look wherever the name stands.")
    whole_scope = forms.BooleanField(
        label="Erase everything in this scope instead of one name", required=False
    )

    def target(self, reason: str) -> Target:
        given = self.cleaned_data | {"aliases": split(self.cleaned_data["aliases"]), "reason": reason}
        if bool(given["subject"]) == given["whole_scope"]:
            raise Invalid("Give a name, or tick the box to erase a whole scope, but not both.")
        return inputs.parse(Target, {name: value for name, value in given.items() if value})


class ConfirmForm(forms.Form):
    reason = forms.CharField(
        required=False, widget=lines(2), help_text="Kept for the audit, with the name taken out."
    )
    confirmation = forms.CharField(label=f"Type “{CONFIRMATION}” to confirm")

    def clean_confirmation(self) -> None:
        if self.cleaned_data["confirmation"].casefold() != CONFIRMATION:
            raise forms.ValidationError(f"Nothing was erased. Type the word “{CONFIRMATION}”.")


@console(get=OVERSEERS, post=ADMINS)
def preview(request: HttpRequest, actor: Actor) -> HttpResponse:
    filed = erasures.find(uid, actor=actor) if (uid := request.GET.get("request")) else None
    if filed and filed.status != ErasureStatus.REQUESTED:
        return redirect("erasure", filed.uid)
    flow = _Flow(request, actor, filed)
    if request.method == "POST":
        return flow.advance(request.POST.get("step"))
    if filed and (target := erasures.target_of(filed)):
        return flow.show(target)
    if record := {name: request.GET[name] for name in ("memory", "document") if request.GET.get(name)}:
        return flow.show(inputs.parse(Target, record))
    actor.require(ADMINS, "start an erasure")
    return flow.page("erasure_new", form=TargetForm())


class _Flow:
    def __init__(self, request: HttpRequest, actor: Actor, filed: Erasure | None) -> None:
        self.request, self.actor, self.filed = request, actor, filed

    def page(self, template: str, **context: Any) -> HttpResponse:
        return page(self.request, template, filed=self.filed, **context)

    def advance(self, step: str | None) -> HttpResponse:
        data = self.request.POST
        if step == "describe":
            form = TargetForm(data)
            if form.is_valid():
                with refusals_on(form):
                    return self.show(form.target(self.filed.content.reason if self.filed else ""))
            return self.page("erasure_new", form=form)
        try:
            previewed = Target.model_validate_json(data.get("target", ""))
        except ValidationError as error:
            raise Invalid(inputs.describe(error.errors())) from None
        if step == "edit":
            initial = previewed.model_dump() | {"aliases": "\n".join(previewed.aliases)}
            return self.page("erasure_new", form=TargetForm(initial=initial))
        if step is None:  # one of an ambiguous name's candidates
            return self.show(previewed)
        ticked = data.getlist("include")
        if step != "erase" or not confirming.was_previewed(previewed, ticked):
            kept = ConfirmForm(initial={"reason": data.get("reason")})
            return self.show(confirming.with_ticks(previewed, ticked), kept, updated=True)
        confirmation = ConfirmForm(data)
        if confirmation.is_valid():
            with refusals_on(confirmation):
                return self._confirm(previewed, ticked, confirmation.cleaned_data["reason"])
        return self.show(previewed, confirmation)

    def show(self, target: Target, form: ConfirmForm | None = None, updated: bool = False) -> HttpResponse:
        shared = {"target": target, "target_json": target.model_dump_json()}
        try:
            found = closure.preview(target, actor=self.actor, request=self.filed)
        except (Conflict, NotFound) as problem:
            candidates = [
                (each, confirming.narrowed(target, each).model_dump_json())
                for each in problem.details.get("candidates", ())
            ]
            response = self.page("erasure_preview", problem=problem, candidates=candidates, **shared)
            response.status_code = 200 if candidates else problem.status
            return response
        return self.page(
            "erasure_preview",
            form=form or ConfirmForm(initial={"reason": target.reason}),
            updated=updated,
            signs_only=confirming.only_signs(target, self.filed, actor=self.actor),
            **shared,
            **_parts(found),
        )

    def _confirm(self, previewed: Target, ticked: list[str], reason: str) -> HttpResponse:
        request, actor = self.request, self.actor
        try:
            outcome = confirming.confirm(previewed, ticked, reason, actor=actor, request=self.filed)
        except Problem as problem:
            if "subject_salt" not in problem.details:
                raise
            unfinished = erasures.find(problem.details["erasure"], actor=actor)
            response = erasure_page(
                request, unfinished, problem=problem, salt=problem.details["subject_salt"]
            )
            response.status_code = problem.status
            return response
        if outcome.certificate:
            return certificate_page(request, actor, outcome.erasure, salt=outcome.subject_salt)
        messages.success(
            request, "Your approval is recorded. Nothing is erased until a second admin approves."
        )
        return redirect("erasure", outcome.erasure.uid)


def _parts(found: Closure) -> dict[str, Any]:
    counts, bystanders = found.counts, list(found.bystanders.values())
    return {
        "found": found,
        "counts": counts,
        "names": [*found.person.names, *found.person.matcher.parts] if found.person else [],
        "memories": found.erased_of(Memory)[:_SHOWN],
        "sentences": [
            (each, found.documents.get(each.document_id)) for each in found.erased_of(Sentence)[:_SHOWN]
        ],
        "bystanders": [(each, each.id in found.resealed) for each in bystanders[:_SHOWN]],
        "others": max(len(found.erased) - counts["memories"] - counts["sentences_redacted"], 0),
        "possible": [(each, _WHY.get(each.why, each.why)) for each in found.possible],
    }
