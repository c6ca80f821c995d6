"""From naming what to erase, by way of a preview, to a typed confirmation.

Each step that is posted ends in a redirect to a draft, so Back and reload repeat nothing, and no address
holds a name. The confirmation posts what its own page showed, whatever has become of the draft since.
"""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from pydantic import ValidationError

from governance import inputs
from governance.actions.erase import confirming, two_admins
from governance.errors import Conflict, Invalid, NotFound, Problem
from governance.models import Erasure, ErasureStatus, Memory, Sentence
from governance.queries import erasure_previews, erasures, legal_holds
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from governance.queries.closure import Closure, Target
from review.access import console
from review.oversight.common import page, refusals_on
from review.oversight.drafts import Drafts
from review.oversight.erasure_forms import ConfirmForm, TargetForm

PER_PAGE = 50
_LISTS = ("memories", "sentences", "bystanders", "others", "possible")


@console(get=OVERSEERS, post=ADMINS)
def preview(request: HttpRequest, actor: Actor) -> HttpResponse:
    flow = _Flow(request, actor)
    if closed := flow.closed():
        flow.drafts.close(flow.token, closed.uid)
        return flow.page("erasure_confirmed", erasure=closed)
    if request.method == "POST":
        return flow.advance(request.POST.get("step"))
    target = flow.target()
    if target and "edit" not in request.GET:
        return flow.show(target)
    actor.require(ADMINS, "start an erasure")
    initial = target.model_dump() | {"aliases": "\n".join(target.aliases)} if target else None
    return flow.page("erasure_new", form=TargetForm(initial=initial), expired=flow.token and not target)


def _page_of(items: Sequence[Any], number: str | None) -> "Page[Any]":
    shown = Paginator(items, PER_PAGE).get_page(number)
    steps = [(shown.number - 1, "Previous"), (shown.number + 1, "Next")]
    vars(shown)["steps"] = [step for step in steps if step[0] in shown.paginator.page_range]
    return shown


class _Flow:
    def __init__(self, request: HttpRequest, actor: Actor) -> None:
        self.request, self.actor = request, actor
        self.drafts, self.token = Drafts(request, actor), request.GET.get("draft", "")
        self.draft = self.drafts.read(self.token) or {}
        self.filed = erasures.find(uid, actor=actor) if (uid := request.GET.get("request")) else None

    def page(self, template: str, **context: Any) -> HttpResponse:
        return page(self.request, template, filed=self.filed, **context)

    def closed(self) -> Erasure | None:
        """The erasure that has overtaken this preview, if one has."""
        if self.filed and self.filed.status != ErasureStatus.REQUESTED:
            return self.filed
        uid = self.drafts.closed_by(self.token)
        return erasures.find(uid, actor=self.actor) if uid else None

    def target(self) -> Target | None:
        if self.draft:
            return inputs.parse(Target, self.draft["target"])
        if self.filed:
            return erasures.target_of(self.filed)
        record = {
            name: self.request.GET[name] for name in ("memory", "document") if self.request.GET.get(name)
        }
        return inputs.parse(Target, record) if record else None

    def go_to(self, target: Target, *, in_place: bool = False, at: str = "", **draft: Any) -> HttpResponse:
        """`in_place` is for the same preview with other ticks, or at another page of a list."""
        draft["target"] = target.model_dump()
        if in_place and self.draft:
            self.drafts.replace(self.token, draft)
        else:
            self.token = self.drafts.add(draft, after=self.token)
        query = {"draft": self.token} | ({"request": self.filed.uid} if self.filed else {})
        if in_place:
            query |= {name: self.request.GET[name] for name in _LISTS if name in self.request.GET}
        name, _, number = at.partition("=")
        if name in _LISTS and number.isdecimal():
            return redirect(reverse("erasure-preview", query=query | {name: number}, fragment=name))
        return redirect(reverse("erasure-preview", query=query))

    def advance(self, step: str | None) -> HttpResponse:
        data = self.request.POST
        if step == "describe":
            form = TargetForm(data)
            if form.is_valid():
                with refusals_on(form):
                    return self.go_to(form.target(self.target()))
            return self.page("erasure_new", form=form)
        try:
            previewed = Target.model_validate_json(data.get("target", ""))
        except ValidationError as error:
            raise Invalid(inputs.describe(error.errors())) from None
        if step is None and "page" not in data:  # one of an ambiguous name's candidates
            return self.go_to(previewed)
        on_other_pages = set(previewed.include) - set(data.get("offered", "").split())
        ticked, typed = {*on_other_pages, *data.getlist("include")}, data.get("reason", "")
        unchanged = confirming.was_previewed(previewed, ticked)
        if step != "erase" or not unchanged:
            if step == "update" or not unchanged:
                messages.info(self.request, "The preview now follows your ticks. Check it, then confirm.")
            target = confirming.with_ticks(previewed, ticked)
            return self.go_to(target, in_place=True, at=data.get("page", ""), reason=typed)
        confirmation = ConfirmForm(data)
        if confirmation.is_valid():
            with refusals_on(confirmation):
                return self._confirm(
                    previewed, data.get("fingerprint", ""), confirmation.cleaned_data["reason"]
                )
        return self.show(previewed, confirmation)

    def show(self, target: Target, form: ConfirmForm | None = None) -> HttpResponse:
        shared = {"target": target, "target_json": target.model_dump_json()}
        try:
            found = erasure_previews.preview(target, actor=self.actor, request=self.filed)
        except (Conflict, NotFound) as problem:
            candidates = [
                (each, confirming.narrowed(target, each).model_dump_json())
                for each in problem.details.get("candidates", ())
            ]
            response = self.page("erasure_preview", problem=problem, candidates=candidates, **shared)
            response.status_code = 200 if candidates else problem.status
            return response
        joined = self.filed or two_admins.open_request_for(found, actor=self.actor)
        return self.page(
            "erasure_preview",
            form=form or ConfirmForm(initial={"reason": self.draft.get("reason", target.reason)}),
            changed=self.draft.get("changed"),
            found=found,
            holds=legal_holds.against(found, actor=self.actor),
            other_scopes=erasure_previews.other_scopes(found, self.actor),
            fingerprint=erasure_previews.fingerprint(found),
            counts=erasure_previews.counts(found, self.filed),
            erased_lately=erasure_previews.erased_lately(found, self.actor, self.filed).first(),
            turn=two_admins.turn(found, joined, actor=self.actor),
            first=joined and erasures.first_approval(joined),
            names=[*found.person.names, *found.person.matcher.parts] if found.person else [],
            **shared,
            **self._lists(found),
        )

    def _lists(self, found: Closure) -> dict[str, Any]:
        lists: dict[str, Sequence[Any]] = {
            "memories": [(each, found.why.get(each.uid)) for each in found.erased_of(Memory)],
            "sentences": [
                (each, found.documents.get(each.document_id)) for each in found.erased_of(Sentence)
            ],
            "bystanders": [(each, each.id in found.resealed) for each in found.bystanders.values()],
            "others": [
                (row._meta.model_name, [piece for _, piece in row.content.texts()], row.id in found.erased)
                for row in found.touched
                if not isinstance(row, Memory | Sentence)
            ],
            "possible": found.possible,
        }
        return {name: _page_of(lists[name], self.request.GET.get(name)) for name in _LISTS}

    def _confirm(self, previewed: Target, fingerprint: str, reason: str) -> HttpResponse:
        try:
            outcome = confirming.confirm(
                previewed, fingerprint, previewed.include, reason, actor=self.actor, request=self.filed
            )
        except Problem as problem:
            if problem.code == "preview_changed":
                return self.go_to(previewed, in_place=True, reason=reason, changed=True)
            if "subject_salt" in problem.details:  # it is applied, but has no certificate yet
                return self._done(problem.details["erasure"], problem.details["subject_salt"])
            if problem.code == "already_erased" and "erasure" in problem.details:
                messages.info(
                    self.request, "This preview had been confirmed already. Nothing more was erased."
                )
                return self._done(problem.details["erasure"])
            raise
        if not outcome.subject_salt:
            messages.success(
                self.request, "Your approval is recorded. Nothing is erased until a second admin approves."
            )
        return self._done(outcome.erasure.uid, outcome.subject_salt, certified=bool(outcome.certificate))

    def _done(self, uid: str, salt: str | None = None, certified: bool = False) -> HttpResponse:
        self.drafts.close(self.token, uid)
        if salt is None:
            return redirect("erasure", uid)
        query = {"receipt": self.drafts.add({"erasure": uid, "salt": salt})}
        return redirect(reverse("certificate" if certified else "erasure-progress", args=[uid], query=query))
