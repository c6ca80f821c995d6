"""Rolling a source back, always by way of a preview."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance import clock
from governance.actions import rollback
from governance.queries import memories, sources
from governance.queries.actors import ADMINS, Actor
from review.access import console
from review.oversight.common import Moment, page, posted, refusals_on

_SHOWN = 25


class RollbackForm(forms.Form):
    since = Moment(label="Take back all it did since", help_text="In your time zone.")
    reason = forms.CharField(required=False, help_text="Kept in the audit log.")
    suspend = forms.BooleanField(label="Suspend the source too", required=False, initial=True)


def _summary(done: rollback.Rollback) -> str:
    parts = [f"{len(done.withdrawn):,} withdrawn", f"{len(done.restored):,} restored"]
    parts += [f"{len(done.held):,} sent to the queue"] if done.held else []
    parts += [f"{len(done.reverted):,} reverted"] if done.reverted else []
    return f"Rolled back: {', '.join(parts)}."


@console(get=ADMINS, post=ADMINS)
def roll_back(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    source = sources.find(name, actor=actor)
    form = RollbackForm(posted(request), initial={"since": clock.now() - timedelta(hours=24)})
    if form.is_valid():
        since, reason = form.cleaned_data["since"], form.cleaned_data["reason"]
        with refusals_on(form):
            # The button names the moment that was previewed, so one edited since is previewed first.
            if request.POST.get("confirm") == since.isoformat():
                done = rollback.roll_back(
                    name, since, reason, actor=actor, suspend=form.cleaned_data["suspend"]
                )
                messages.success(request, _summary(done))
                return redirect("source", name)
            plan = rollback.roll_back(name, since, reason, actor=actor, dry_run=True)
            parts = [
                (title, len(uids), memories.among(uids[:_SHOWN], actor=actor))
                for title, uids in (
                    ("To be withdrawn", plan.withdrawn),
                    ("To be restored", plan.restored),
                    ("To be sent to the queue", plan.held),
                    ("Votes, pins and other changes to be taken back", plan.reverted),
                )
                if uids
            ]
            return page(request, "rollback", source=source, form=form, since=since, plan=plan, parts=parts)
    return page(request, "rollback", source=source, form=form)
