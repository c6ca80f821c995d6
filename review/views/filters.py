"""The filters of the queue and of the list of memories, as they stand in the URL."""

from datetime import timedelta
from typing import Any

from django import forms
from django.http import HttpRequest
from django.urls import reverse

from governance import limits
from governance.errors import Invalid
from governance.models import ReviewStatus, Status
from governance.queries import queue
from governance.queries.actors import Actor
from governance.queries.memories import ANY_STATUS, MemoryFilter
from review.oversight.common import Moment

_AGES = {"1h": timedelta(hours=1), "1d": timedelta(days=1), "7d": timedelta(days=7)}


class Filters(forms.Form):
    q = forms.CharField(required=False, max_length=limits.QUERY)
    key = forms.CharField(required=False, max_length=limits.KEY)
    source = forms.CharField(required=False, max_length=64)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET)
        for name, errors in self.errors.items():
            raise Invalid(f"{name}: {errors[0]}")
        self.given: dict[str, Any] = {name: value for name, value in self.cleaned_data.items() if value}

    @property
    def narrowed(self) -> bool:
        return bool(self.given.keys() - {"status"})


class QueueFilters(Filters):
    AGES = {"overdue": "Overdue", "1h": "Over an hour", "1d": "Over a day", "7d": "Over a week"}

    status = forms.ChoiceField(required=False, choices=ReviewStatus.choices)
    reason = forms.CharField(required=False, max_length=40)
    age = forms.ChoiceField(required=False, choices=list(AGES.items()))

    def wanted(self, actor: Actor) -> queue.QueueFilter:
        given = dict(self.given)
        ages = _AGES | {"overdue": queue.deadline(actor)}
        return queue.QueueFilter(older_than=ages.get(given.pop("age", "")), **given)

    def link(self, name: str, *path: str, **more: str) -> str:
        """An address that keeps the filters."""
        return reverse(
            name, args=path, query={key: value for key, value in (self.given | more).items() if value}
        )


class MemoryFilters(Filters):
    STATUSES = [*Status.values, ANY_STATUS]

    status = forms.ChoiceField(required=False, choices=[(each, each) for each in STATUSES])
    subject = forms.CharField(required=False, max_length=limits.LABEL)
    scope = forms.CharField(required=False, max_length=limits.LABEL)
    as_of = Moment(required=False)

    def wanted(self) -> MemoryFilter:
        return MemoryFilter(**self.given)
