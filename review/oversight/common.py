"""What the oversight pages share: forms that show an action's refusal, periods, and links to lists."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header

from governance.errors import Conflict, Forbidden, Invalid, NotFound, Throttled, TooLarge
from governance.queries.tallies import Period
from review import addresses

PERIODS = {1: "24 hours", 7: "7 days", 30: "30 days", 90: "90 days"}
_USUAL_DAYS = 30
_MOMENT = "%Y-%m-%dT%H:%M"
_OFFSET = re.compile(r":[\d.]+\s*(?:Z|[+-][\d:]+)\s*$")


class Moment(forms.DateTimeField):
    """A date and time in the reader's zone. An hour that a change of clocks repeats is its first passing."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, _MOMENT)

    def to_python(self, value: Any) -> datetime | None:
        try:
            with timezone.override(UTC):  # in which no hour is repeated or skipped
                moment: datetime | None = super().to_python(value)
            if moment and isinstance(value, str) and not _OFFSET.search(value):
                moment = moment.replace(tzinfo=timezone.get_current_timezone())
            if moment is None or 1970 <= moment.year <= 9000:
                return moment
        except OverflowError:
            pass
        raise forms.ValidationError("Enter a date between the years 1970 and 9000.")


def lines(rows: int = 3) -> forms.Textarea:
    return forms.Textarea({"rows": rows})


def split(text: str, by: str = "\n") -> list[str]:
    return [piece.strip() for piece in text.split(by) if piece.strip()]


def posted(request: HttpRequest) -> Any:
    """What to bind a form to."""
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_on(form: forms.Form) -> Iterator[None]:
    """Show an action's refusal in the form, beside the field that it names, so that nothing typed is lost."""
    try:
        yield
    except (Invalid, Conflict, Forbidden, NotFound, Throttled, TooLarge) as problem:
        named, _, cause = problem.message.partition(": ")
        field = form.fields.get(named.partition(".")[0])
        if field and not field.widget.is_hidden:
            form.add_error(named.partition(".")[0], f"{field.label or named.capitalize()}: {cause}")
        else:
            form.add_error(None, problem.message)


def page(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    refused = any(isinstance(each, forms.Form) and each.errors for each in context.values())
    return render(request, f"oversight/{template}.html", context, status=422 if refused else 200)


def as_download(response: HttpResponseBase, filename: str) -> HttpResponseBase:
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response


def period_of(request: HttpRequest) -> tuple[int, Period]:
    days = next((each for each in PERIODS if str(each) == request.GET.get("days")), _USUAL_DAYS)
    return days, Period.last(days, timezone.get_current_timezone())


def link(name: str, **query: Any) -> str:
    written = {
        key: timezone.localtime(value).strftime(_MOMENT) if isinstance(value, datetime) else value
        for key, value in query.items()
        if value
    }
    return addresses.link(name, **written)
