"""Pages by keyset, so that the thousandth costs what the first does."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet

from governance.errors import Invalid

DEFAULT_LIMIT = 50
_PER_QUERY = 500
ItemT = TypeVar("ItemT")
ModelT = TypeVar("ModelT", bound=Model)
RowT = TypeVar("RowT")


@dataclass
class Page(Generic[ItemT]):
    items: list[ItemT]
    next: str | None = None


def cursor_of(*numbers: int) -> str:
    return "_".join(map(str, numbers))


def numbers_in(cursor: str, count: int, bound: int = 10**18) -> list[int]:
    """The usual bound leaves room to add two in 64 bits."""
    parts = cursor.split("_")
    if len(parts) != count or not all(
        re.fullmatch(r"-?[0-9]{1,19}", part) and abs(int(part)) < bound for part in parts
    ):
        raise Invalid("cursor: is not one that this list gave out")
    return [int(part) for part in parts]


def by_id(
    rows: QuerySet[ModelT], limit: int, cursor: str | None, *, newest_first: bool = False
) -> Page[ModelT]:
    if cursor:
        [last] = numbers_in(cursor, 1)
        rows = rows.filter(pk__lt=last) if newest_first else rows.filter(pk__gt=last)
    found = list(rows.order_by("-pk" if newest_first else "pk")[: limit + 1])
    return Page(found[:limit], cursor_of(found[limit - 1].pk) if len(found) > limit else None)


def merged(
    parts: Iterable[QuerySet[ModelT]], limit: int, cursor: str | None, *, newest_first: bool = False
) -> Page[ModelT]:
    """One page of several lists. An index has each in order, where for `IN` it would have to sort or scan."""
    pages = [by_id(part, limit, cursor, newest_first=newest_first) for part in parts]
    found = sorted(
        {row for page in pages for row in page.items}, key=lambda row: row.pk, reverse=newest_first
    )
    more = len(found) > limit or any(page.next for page in pages)
    return Page(found[:limit], cursor_of(found[limit - 1].pk) if more else None)


def of_list(items: Iterable[ItemT], place: Callable[[ItemT], int], cursor: str | None) -> Page[ItemT]:
    """For a list that is worked out whole each time. No two share a place, and the highest is first."""
    ordered = sorted(items, key=place, reverse=True)
    if cursor:
        [last] = numbers_in(cursor, 1)
        ordered = [item for item in ordered if place(item) < last]
    shown = ordered[:DEFAULT_LIMIT]
    return Page(shown, cursor_of(place(shown[-1])) if len(ordered) > len(shown) else None)


def chunks(rows: QuerySet[ModelT], size: int = 500) -> Iterator[list[ModelT]]:
    """All rows, oldest first, with only one chunk in memory."""
    page = by_id(rows, size, None)
    while page.items:
        yield page.items
        page = by_id(rows, size, page.next) if page.next else Page([])


def where(
    rows: QuerySet[Any, RowT], column: str, values: Collection[int] | Collection[str]
) -> Iterator[RowT]:
    """The rows that have one of any number of values."""
    ordered = sorted(values)
    for start in range(0, len(ordered), _PER_QUERY):
        yield from rows.filter(**{f"{column}__in": ordered[start : start + _PER_QUERY]})
