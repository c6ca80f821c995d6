"""Who read what."""

from django import forms
from django.http import HttpRequest, HttpResponse

from governance import inputs, limits
from governance.actions.reads import KEPT
from governance.models.reads import Reader
from governance.queries import reads
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.paging import Page
from review import addresses
from review.access import console
from review.oversight.common import page, refusals_on

_READERS = {Reader.PERSON: "People", Reader.STAFF_TOKEN: "Staff tokens", Reader.AGENT: "Agents"}


class ReadsForm(forms.Form):
    reader = forms.ChoiceField(label="Readers", required=False, choices=[("", "All"), *_READERS.items()])
    actor = forms.CharField(label="User or source", required=False, max_length=80)
    subject = forms.CharField(required=False, max_length=limits.LABEL)
    scope = forms.CharField(required=False, max_length=limits.LABEL)
    memory = forms.RegexField(
        r"^[0-9a-f]{16}$",
        label="Memory id",
        required=False,
        strip=True,
        error_messages={"invalid": "An id has 16 characters, from 0 to 9 and a to f."},
    )


@console(get=OVERSEERS)
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, found = ReadsForm(addresses.asked(request)), Page([])  # type: ignore[var-annotated]
    if form.is_valid():
        with refusals_on(form):
            wanted = inputs.parse(
                reads.ReadFilter, {name: each or None for name, each in form.cleaned_data.items()}
            )
            found = reads.listed(wanted, actor=actor, cursor=request.GET.get("cursor"))
    since = [(_READERS[Reader(reader)], at) for reader, at in reads.kept_since(actor=actor).items()]
    return page(request, "reads", form=form, found=found, since=since, days=KEPT.days)
