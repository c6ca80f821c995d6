"""Importing an uploaded file, after a preview, and exporting the tenant."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from governance import clock, limits
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from governance.transfer import exporter, steps
from governance.transfer.importer import Options
from review.access import console, is_fragment
from review.oversight.common import as_download, page, refusals_on

_GROUPS_SHOWN = 100
_TOO_LARGE = f"The file is over the limit of {limits.REQUEST // limits.MIB} MiB. Use `memdocket import`."


class ImportForm(forms.Form):
    file = forms.FileField(
        help_text=f"Up to {limits.REQUEST // limits.MIB} MiB; the command line takes any size.",
        widget=forms.FileInput({"data-limit": limits.REQUEST, "data-too-large": _TOO_LARGE}),
    )
    day_first = forms.NullBooleanField(
        required=False,
        label="Dates such as 03/04/2026",
        widget=forms.Select(
            choices=[("", "Tell from the file"), ("true", "Day first"), ("false", "Month first")]
        ),
    )
    source = forms.CharField(
        label="Give the rows to",
        required=False,
        empty_value=None,
        help_text="An agent's source, so that it can update and delete them as its own.",
    )
    scope = forms.CharField(label="Scope of rows that have none", required=False, empty_value=None)
    shared = forms.BooleanField(label="Rows without a scope are for every scope", required=False)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.auto_id = "import_%s"  # the export form has a scope too


class ExportForm(forms.Form):
    subject = forms.CharField(
        label="Only this person", required=False, help_text="For someone who asks what is held on them."
    )
    scope = forms.CharField(label="Only this scope", required=False)


@console(get=OVERSEERS, post=ADMINS)
def upload(request: HttpRequest, actor: Actor) -> HttpResponse:
    """The browser keeps the file and sends it again for each step, so no plain copy waits on the server."""
    if request.method != "POST":
        return page(request, "transfer", form=ImportForm(), export_form=ExportForm())
    form, step = ImportForm(request.POST, request.FILES), None
    if int(request.META.get("CONTENT_LENGTH") or 0) > limits.REQUEST:
        form.errors.clear()  # the file was not read, so it seems to be missing
        form.add_error("file", _TOO_LARGE)
    elif form.is_valid():
        file = form.cleaned_data.pop("file")
        upload = file.file, file.name, Options(**form.cleaned_data)
        with refusals_on(form):
            if bookmark := request.POST.get("confirm"):
                step = steps.carry_on(*upload, bookmark, actor=actor)
            else:
                step = steps.preview(*upload, actor=actor)
    report = step.report if step else None
    template = "parts/import_report" if is_fragment(request) else "transfer"
    groups = report.groups if report else []
    return page(
        request,
        template,
        form=form,
        export_form=ExportForm(),
        report=report,
        bookmark=step and step.bookmark,
        groups=groups[:_GROUPS_SHOWN],
        more=len(groups[_GROUPS_SHOWN:]),
    )


@console(get=(), post=OVERSEERS)
def export(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = ExportForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            chunks = exporter.export(
                actor=actor, **{name: each for name, each in form.cleaned_data.items() if each}
            )
            response = StreamingHttpResponse(chunks, content_type=exporter.MEDIA_TYPE)
            return as_download(response, f"memdocket-{actor.tenant.name}-{clock.now():%Y-%m-%d}.jsonl")
    return page(request, "transfer", form=ImportForm(), export_form=form)
