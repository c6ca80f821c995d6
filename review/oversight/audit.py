"""The audit log and the deletions audit: one filtered list of events, as a page or as CSV."""

import json
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase

from governance import clock, limits
from governance.errors import Damaged
from governance.models import Event, EventType
from governance.queries import events
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.events import EventFilter
from governance.queries.paging import Page
from review import addresses
from review.access import console
from review.oversight import spreadsheets
from review.oversight.common import Moment, page
from review.templatetags.console import label
from review.views import exhibits

DELETIONS = (
    EventType.DELETED,
    EventType.ROLLED_BACK,
    EventType.ERASED,
    EventType.REDACTED,
    EventType.ERASURE_APPLIED,
    EventType.ERASURE_CERTIFIED,
)
CSV_VERSION = 1
_COLUMNS = (
    "seq",
    "at",
    "type",
    "actor",
    "source",
    "memory",
    "review",
    "old",
    "new",
    "reason",
    "details",
    "version",
)
_IN_OWN_COLUMN = ("old", "new")
_SAID_ELSEWHERE = (
    *_IN_OWN_COLUMN,
    "held",
    "codes",
    "user",
    "audience",
    "importance",
    "root",
    "wins",
    "losses",
    "erasure",
    "certificate",
    "sha256",
)


class FilterForm(forms.Form):
    type = forms.ChoiceField(label="Event", required=False)
    actor = forms.CharField(required=False, max_length=80)
    source = forms.CharField(required=False, max_length=64)
    key = forms.CharField(required=False, max_length=limits.KEY)
    since = Moment(label="From", required=False)
    until = Moment(label="Before", required=False)

    def __init__(self, data: Any, kinds: Sequence[str]) -> None:
        super().__init__(data)
        choices = sorted(((kind, label(kind)) for kind in kinds), key=lambda each: each[1])
        self.fields["type"] = forms.ChoiceField(
            label="Event", required=False, choices=[("", "Any"), *choices]
        )


@console(get=OVERSEERS)
def log(request: HttpRequest, actor: Actor, as_csv: bool = False) -> HttpResponseBase:
    return _listed(request, actor, "audit", (), as_csv)


@console(get=OVERSEERS)
def deletions(request: HttpRequest, actor: Actor, as_csv: bool = False) -> HttpResponseBase:
    return _listed(request, actor, "deletions", DELETIONS, as_csv)


def _listed(
    request: HttpRequest, actor: Actor, name: str, only: tuple[str, ...], as_csv: bool
) -> HttpResponseBase:
    form = FilterForm(addresses.asked(request), only or EventType.values)
    if not form.is_valid():
        return page(request, name, form=form, found=Page([]), list_name=name)
    given = dict(form.cleaned_data)
    kind = given.pop("type")
    wanted = EventFilter(types=(kind,) if kind else only, **given)
    if as_csv:
        filename = f"{name}-{actor.tenant.name}-{clock.now():%Y-%m-%d}.csv"
        return spreadsheets.download(
            filename, _COLUMNS, (map(_row, chunk) for chunk in events.chunks(wanted, actor=actor))
        )
    found = events.listed(wanted, actor=actor, cursor=request.GET.get("cursor"), newest_first=True)
    try:
        about = exhibits.memories_in(found.items, actor)
    except Damaged:  # the log must stay readable when a memory is not
        about = {}
    rows = [(event, about.get(event.memory_id), _details(event)) for event in found.items]
    return page(request, name, form=form, found=found, rows=rows, filtered=form.has_changed(), list_name=name)


def _details(event: Event) -> list[tuple[str, str]]:
    """What else the event says, in words."""
    data = {name: value for name, value in event.data.items() if name not in _SAID_ELSEWHERE}
    changed = {
        name: f"{_words(old)} → {_words(new)}" for name, (old, new) in data.pop("settings", {}).items()
    }
    return [
        (name.replace("_", " "), _words(value)) for name, value in (data | changed).items() if value != []
    ]


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_words(each)}" for name, each in value.items()).replace("_", " ")
    if isinstance(value, list):
        return ", ".join(map(_words, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "unset" if value is None else str(value)


def _row(event: Event) -> list[object]:
    entry = event.entry
    details = {name: value for name, value in event.data.items() if name not in _IN_OWN_COLUMN}
    return [
        *(entry.get(name) for name in _COLUMNS[:7]),
        event.old,
        event.new,
        event.reason,
        json.dumps(details, ensure_ascii=False) if details else "",
        CSV_VERSION,
    ]
