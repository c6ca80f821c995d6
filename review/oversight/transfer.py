"""Importing an uploaded file, after a preview, and exporting the tenant."""

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from governance import clock, limits
from governance.errors import TooLarge
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from governance.transfer import exporter
from governance.transfer.importer import import_file
from review.access import console, is_fragment
from review.oversight.common import as_download, page, refusals_on

_GROUPS_SHOWN = 100


class ImportForm(forms.Form):
    file = forms.FileField(
        help_text=f"Up to {limits.REQUEST // limits.MIB} MiB; the command line takes any size."
    )
    day_first = forms.NullBooleanField(
        required=False,
        label="Dates such as 03/04/2026",
        widget=forms.Select(
            choices=[("", "Tell from the file"), ("true", "Day first"), ("false", "Month first")]
        ),
    )


class ExportForm(forms.Form):
    subject = forms.CharField(
        label="Only this person", required=False, help_text="For someone who asks what is held on them."
    )
    scope = forms.CharField(label="Only this scope", required=False)


@console(get=OVERSEERS, post=ADMINS)
def upload(request: HttpRequest, actor: Actor) -> HttpResponse:
    """The browser keeps the file and sends it again to confirm, so no plain copy waits on the server."""
    if request.method != "POST":
        return page(request, "transfer", form=ImportForm(), export_form=ExportForm())
    if int(request.META.get("CONTENT_LENGTH") or 0) > limits.REQUEST:
        raise TooLarge(
            f"The file is over the limit of {limits.REQUEST // limits.MIB} MiB. Use `memdocket import`."
        )
    form, report = ImportForm(request.POST, request.FILES), None
    if form.is_valid():
        file = form.cleaned_data["file"]
        with refusals_on(form):
            report = import_file(
                file.file,
                actor=actor,
                name=file.name,
                dry_run="confirm" not in request.POST,
                day_first=form.cleaned_data["day_first"],
            )
    template = "parts/import_report" if is_fragment(request) else "transfer"
    groups = report.groups if report else []
    return page(
        request,
        template,
        form=form,
        export_form=ExportForm(),
        report=report,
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
