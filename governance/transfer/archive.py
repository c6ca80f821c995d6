"""Memdocket's own export, line by line. docs/transfer.md describes it; a change here needs a new VERSION."""

import base64
import dataclasses
import json
import re
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.db import models
from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict

from governance import clock
from governance.models import (
    AutomaticVerdict,
    Content,
    Document,
    Erasure,
    Event,
    EventType,
    Finding,
    LegalHold,
    Lift,
    Marker,
    Memory,
    Note,
    Review,
    Rule,
    SealedRow,
    Sentence,
    Source,
    Subject,
    TrustEntry,
    TrustLedger,
)
from governance.models.event import LEAF_VERSION
from governance.queries.export_rows import ExportRow, reference_fields

FORMAT, VERSION = "memdocket-export", 2
READABLE = (1, 2)
KEY_SIZE = 32
Record = dict[str, Any]

STANDING = "weighed_wins weighed_losses decided_at"
# By type: the model, and the columns that travel beside its references and its text.
TYPES: dict[str, tuple[type[models.Model], str]] = {
    "source": (Source, "name created_at suspended"),
    "document": (Document, "uid scope audience created_at root size added_seq redactions"),
    "sentence": (Sentence, "uid scope position byte_start byte_end leaf"),
    "subject": (Subject, "uid scope audience"),
    "memory": (
        Memory,
        "uid scope audience status admitted by_person provenance grounding receipt support importance pinned "
        "created_at stored_at expires_at supersedes superseded_by removed_by revision",
    ),
    "note": (Note, "uid scope general"),
    "review": (
        Review,
        "uid status opened_at overdue count revision choice decided_by decided_at rivals before bulk "
        "assignee",
    ),
    "finding": (Finding, "uid scope code at model model_score"),
    "trust": (TrustEntry, f"wins losses {STANDING}"),
    "erasure": (
        Erasure,
        "uid scope kind status requested_by requested_at decided_by decided_at checks certificate "
        "first_approved_by first_approved_at previewed",
    ),
    "marker": (Marker, "digest scope length"),
    "lift": (Lift, "lifted_by lifted_at markers"),
    "hold": (
        LegalHold,
        "uid scope kind held_scope name_digest memory_uid placed_by placed_at released_by released_at",
    ),
    "rule": (
        Rule,
        "uid reasons against choice label learnt status watched added_by added_at ended_by ended_at",
    ),
    "verdict": (AutomaticVerdict, "uid decider choice rivals at draw answer answered_by answered_at"),
    "event": (Event, ""),
}
_TYPE_OF = {model: name for name, (model, _) in TYPES.items()}
_RENAMED = {"uid": "id", "scope": "scope_digest"}
_NOT_IN_VERSION_1: Record = {
    "support": None,
    "bulk": None,
    "assignee": "",
    **{"first_approved_by": "", "first_approved_at": None, "first_note": None, "previewed": ""},
}
_DIGESTS = (
    "scope",
    "digest",
    "held_scope",
    "name_digest",
)  # 63 bits, which as JSON numbers many readers would round


class _Support(TypedDict):
    model: Annotated[str, Field(max_length=200)]
    score: Annotated[float, Field(ge=0, le=1)]
    span: Annotated[list[int], Field(min_length=2, max_length=2)] | None


def recognises(start: str) -> bool:
    return bool(re.match(rf'\s*\{{[^\n]*?"format"\s*:\s*"{FORMAT}"', start))


def line(record: Record) -> bytes:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def encoded(value: bytes | memoryview) -> str:
    return base64.b64encode(value).decode()


def key_from(value: str) -> bytes:
    if len(key := base64.b64decode(value, validate=True)) != KEY_SIZE:
        raise ValueError(f"a key must be {KEY_SIZE} bytes")
    return key


def record_of(export_row: ExportRow, *, with_key: bool) -> Record:
    row = export_row.row
    kind = _TYPE_OF[type(row)]
    record: Record = {"type": kind, **_columns(row, TYPES[kind][1]), **export_row.references}
    if not isinstance(row, Event):
        record["order"] = export_row.order
    if isinstance(row, Event):
        record["entry"] = row.entry
    elif isinstance(row, Source):
        record |= _columns(row.ledger, f"{STANDING} {' '.join(TrustLedger.COUNTS)}")
    elif isinstance(row, SealedRow):
        record["content"] = None if row.is_erased or row.is_lost else vars(row.content)
        if why := export_row.possible:
            record["possible"] = {"why": why.value, "explanation": why.sentence}
        if with_key and export_row.commitment_key:
            record["commitment_key"] = encoded(export_row.commitment_key)
    return record


def _columns(row: models.Model, names: str) -> Record:
    return {_RENAMED.get(name, name): _plain(name, getattr(row, name)) for name in names.split()}


def _plain(name: str, value: Any) -> Any:
    if name in _DIGESTS and value is not None:
        return f"{value:016x}"
    if name == "certificate":
        return json.loads(value) if value else None
    if isinstance(value, datetime):
        return clock.rfc3339(value)
    return encoded(value) if isinstance(value, bytes | memoryview) else value


def export_row_of(record: Record) -> ExportRow:
    """Raises KeyError, TypeError or ValueError for a record that is not of this format."""
    model, names = TYPES[record["type"]]
    record = _NOT_IN_VERSION_1 | record
    row = _row(model, names, record)
    export_row = ExportRow(
        row, {name: record[name] for name in reference_fields(model)}, record.get("order", 0)
    )
    if isinstance(row, Event):
        row.entry = record["entry"]
        if row.entry["v"] != LEAF_VERSION or row.entry["type"] not in EventType.values:
            raise ValueError("this release does not know the event")
    elif isinstance(row, Source):
        row.ledger = _row(TrustLedger, STANDING, record)
    elif isinstance(row, SealedRow) and record["content"] is not None:
        row.content = _content(row.content_class, record["content"])
        export_row.commitment_key = key_from(record["commitment_key"])
    return export_row


def _row(model: type[models.Model], names: str, record: Record) -> Any:
    return model(**{name: _stored(model, name, record[_RENAMED.get(name, name)]) for name in names.split()})


def _stored(model: type[models.Model], name: str, value: Any) -> Any:
    field: Any = model._meta.get_field(name)
    if name == "certificate":
        return json.dumps(value) if value else ""
    if value is None and not field.null:
        raise ValueError(f"{name} is null")
    if name == "uid" and not re.fullmatch("[0-9a-f]{16}", value):
        raise ValueError("an id must be 16 hex digits")
    if name == "support" and value is not None:
        return _adapter(_Support).validate_python(value)
    try:
        value = int(value, 16) if name in _DIGESTS and value is not None else field.to_python(value)
        field.run_validators(value)
    except ValidationError:
        raise ValueError(f"{name} is malformed") from None
    return bytes(value) if isinstance(value, memoryview) else value


def _content(content_class: type[Content], given: Record) -> Content:
    if unknown := set(given) - {field.name for field in dataclasses.fields(content_class)}:
        raise ValueError(f"content holds {len(unknown)} unknown field(s)")
    content: Content = _adapter(content_class).validate_python(given)
    return content


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
