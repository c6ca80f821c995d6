"""Bulk decisions, as far as they still stand: a review that is reopened leaves its own."""

from dataclasses import dataclass

from django.db.models import Count, Min

from governance.models import Note, Review
from governance.queries import access, paging, unseal
from governance.queries.actors import STAFF, Actor
from governance.queries.paging import Page

_SHOWN = 20


@dataclass(frozen=True)
class BulkDecision:
    number: int
    first: Review  # which has the choice, the reason, who decided and when
    size: int
    sources: int


def find(number: int, *, actor: Actor) -> BulkDecision | None:
    return next(iter(_numbered([number], actor)), None)


def listed(*, actor: Actor, cursor: str | None = None) -> Page[BulkDecision]:
    """Newest first."""
    rows = access.reviews(actor).filter(bulk__isnull=False)
    if cursor:
        rows = rows.filter(bulk__lt=paging.numbers_in(cursor, 1)[0])
    numbers = list(rows.order_by("-bulk").values_list("bulk", flat=True).distinct()[: _SHOWN + 1])
    found = _numbered([number for number in numbers[:_SHOWN] if number], actor)
    unseal.rows(unseal.attach([each.first for each in found], "note", Note))
    return Page(found, paging.cursor_of(found[-1].number) if found and len(numbers) > _SHOWN else None)


def _numbered(numbers: list[int], actor: Actor) -> list[BulkDecision]:
    actor.require(STAFF, "see the queue")
    rows = access.reviews(actor).filter(bulk__in=numbers).values_list("bulk").order_by("-bulk")
    sums = list(rows.annotate(first=Min("id"), size=Count("id"), sources=Count("source", distinct=True)))
    firsts = Review.objects.select_related("source").in_bulk([first for _, first, _, _ in sums])
    return [BulkDecision(number, firsts[first], size, sources) for number, first, size, sources in sums]
