"""Making rows ready to show: related rows attached and text unsealed, in a fixed number of queries."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Model

from governance.models import Document, Event, EventType, Memory, Note, SealedRow, Source
from governance.storage import opened, records, sql
from governance.storage.records import RowT


def attach(rows: Sequence[Model], field: str, model: type[Model]) -> list[Any]:
    """Load a foreign key for all rows at once, and return the related rows."""
    if not rows:
        return []
    relation: Any = rows[0]._meta.get_field(field)
    lacking = [row for row in rows if not relation.is_cached(row) and getattr(row, relation.attname)]
    related = {
        each.pk: each for each in sql.by_id(model, {getattr(row, relation.attname) for row in lacking})
    }
    for row in lacking:
        relation.set_cached_value(row, related[getattr(row, relation.attname)])
    return [getattr(row, field) for row in rows if getattr(row, relation.attname)]


def rows(sealed: Iterable[RowT]) -> list[RowT]:
    return records.unseal(sealed)


def memories(rows: Iterable[Memory]) -> list[Memory]:
    rows = list(rows)
    attach(rows, "source", Source)
    cited: list[SealedRow] = attach(rows, "document", Document)
    records.unseal([*rows, *cited])
    return rows


def events(rows: Iterable[Event]) -> list[Event]:
    rows = list(rows)
    records.unseal(attach(rows, "note", Note))
    opened.note_discussed(
        each.entry["memory"] for each in rows if each.type == EventType.REVIEW_COMMENTED and each.reason
    )
    return rows
