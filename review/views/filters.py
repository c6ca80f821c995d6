"""The filters of the queue and of the list of memories, as they stand in the URL."""

import json
from datetime import datetime, time, timedelta
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from django.utils import timezone

from governance import clock, inputs, limits
from governance.errors import Invalid
from governance.models import ReviewStatus, Status
from governance.queries import filters, queue, recall
from governance.queries.actors import Actor
from governance.queries.memories import ANY_STATUS, MemoryFilter
from review import addresses
from review.oversight.common import Moment, split

_AGES = {"1h": timedelta(hours=1), "1d": timedelta(days=1), "7d": timedelta(days=7)}
_LARGEST = 2**62


def number_in(given: QueryDict, name: str) -> int | None:
    try:
        number: int | None = forms.IntegerField(required=False, min_value=0, max_value=_LARGEST).clean(
            given.get(name)
        )
    except forms.ValidationError:
        raise Invalid(f"{name}: is not a number that the console gave out") from None
    return number


class Filters(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=limits.QUERY)
    key = forms.CharField(required=False, max_length=limits.KEY)
    source = forms.CharField(required=False, max_length=64)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(addresses.asked(request))
        for name, errors in self.errors.items():
            raise Invalid(f"{self[name].label}: {errors[0]}")
        self.given: dict[str, Any] = {name: value for name, value in self.cleaned_data.items() if value}

    @property
    def narrowed(self) -> bool:
        return bool(self.given.keys() - {"status"})


class QueueFilters(Filters):
    AGES = {"overdue": "Overdue", "1h": "Over an hour", "1d": "Over a day", "7d": "Over a week"}

    status = forms.ChoiceField(required=False, choices=ReviewStatus.choices)
    reason = forms.CharField(required=False, max_length=40)
    assigned = forms.ChoiceField(required=False, choices=[("mine", "Mine"), ("nobody", "Unassigned")])
    age = forms.ChoiceField(required=False, choices=list(AGES.items()))
    burst = forms.BooleanField(required=False)
    only = forms.RegexField(r"^[a-z_]+(,[a-z_]+){0,20}$", required=False, max_length=800)
    against = forms.ChoiceField(required=False, choices=[(each, each) for each in (queue.OWN, queue.OTHERS)])
    bulk = forms.IntegerField(required=False, min_value=1, max_value=_LARGEST)

    def wanted(self, actor: Actor) -> queue.QueueFilter:
        given = dict(self.given)
        ages = _AGES | {"overdue": queue.deadline(actor)}
        return queue.QueueFilter(older_than=ages.get(given.pop("age", "")), **given)

    def link(self, name: str, *path: str, **more: str) -> str:
        """An address that keeps the filters."""
        return addresses.link(name, *path, **self.given | more)

    @property
    def unshown(self) -> dict[str, Any]:
        """Those that links set, and that the form has no control for."""
        return {name: self.given[name] for name in ("burst", "only", "against", "bulk") if name in self.given}


class MemoryFilters(Filters):
    STATUSES = [*Status.values, ANY_STATUS]

    status = forms.ChoiceField(required=False, choices=[(each, each) for each in STATUSES])
    subject = forms.CharField(required=False, max_length=limits.LABEL)
    scope = forms.CharField(required=False, max_length=limits.LABEL)
    as_of = Moment(required=False)
    tags = forms.CharField(required=False, max_length=limits.QUERY)
    category = forms.CharField(required=False, max_length=limits.LABEL)
    metadata = forms.CharField(required=False, max_length=limits.QUERY)
    date_from = forms.DateField(label="Dated from", required=False)
    date_to = forms.DateField(label="Dated up to", required=False)

    def clean_as_of(self) -> datetime | None:
        """The form sends a day and, apart, a time. A day alone is read at its end."""
        moment: datetime | None = self.cleaned_data["as_of"]
        if moment is None or ":" in self.data["as_of"]:
            return moment
        at = forms.TimeField(required=False).clean(self.data.get("at")) or time.max
        return datetime.combine(moment.date(), at, moment.tzinfo)

    @property
    def time_of_day(self) -> str:
        moment = self.given.get("as_of")
        return f"{timezone.localtime(moment):%H:%M}" if moment and moment.time() != time.max else ""

    @property
    def has_more(self) -> bool:
        """Whether any of the filters that are folded away is in use."""
        return not self.given.keys().isdisjoint(filters.Filter.model_fields)

    def wanted(self) -> MemoryFilter:
        plain = {name: value for name, value in self.given.items() if name not in filters.Filter.model_fields}
        if "as_of" in plain:  # today has not ended, and what is yet to expire still stands
            plain["as_of"] = min(plain["as_of"], clock.now())
        return MemoryFilter(**plain, having=inputs.parse(filters.Filter, self._having()))

    def question(self, limit: int) -> recall.Question | None:
        """The search as an agent would ask it. Recall knows no past, other status, key or source."""
        given = self.given
        if (
            "q" not in given
            or given.keys() & {"as_of", "key", "source"}
            or given.get("status", "active") != "active"
        ):
            return None
        subjects = [given["subject"]] if "subject" in given else None
        asked = {"query": given["q"], "limit": limit, "scope": given.get("scope"), "subjects": subjects}
        return inputs.parse(recall.Question, asked | self._having())

    def _having(self) -> dict[str, Any]:
        having = {name: value for name, value in self.given.items() if name in filters.Filter.model_fields}
        if tags := having.get("tags"):
            having["tags"] = _json("tags", tags) if tags.startswith('["') else split(tags, ",")
        if metadata := having.get("metadata"):
            having["metadata"] = _json("metadata", metadata) if metadata.startswith("{") else _pairs(metadata)
        return having


def _json(name: str, written: str) -> Any:
    try:
        return json.loads(written)
    except (ValueError, RecursionError):
        raise Invalid(f"{name}: starts as JSON, but is not valid JSON") from None


def _pairs(written: str) -> dict[str, str]:
    pairs = [each.partition("=") for each in split(written, ",")]
    if not all(sign for _, sign, _ in pairs):
        raise Invalid('metadata: write name=text, with commas between, or JSON such as {"seats": 2}')
    return {name.strip(): value.strip() for name, _, value in pairs}
