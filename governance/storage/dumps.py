"""Tables as gzipped JSON lines, the same on either database. Rows stream, so memory stays flat."""

import base64
import gzip
import json
import os
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connections, models, router

from governance.models.account import SESSION_TABLES
from governance.models.index import INDEX_TABLES
from governance.storage import sql

Table = type[models.Model]
_CHUNK = 500


def tables(alias: str, registry: Apps = apps) -> list[Table]:
    """What a backup holds: not the index, and not sessions or sign-in attempts."""
    every: list[Table] = [registry.get_model(settings.AUTH_USER_MODEL)]
    every += registry.get_app_config("governance").get_models()
    return [
        model
        for model in every
        if router.db_for_write(model) == alias and model._meta.db_table not in INDEX_TABLES + SESSION_TABLES
    ]


def file_name(model: Table) -> str:
    return f"{model._meta.db_table}.jsonl.gz"


def write(model: Table, parts: Iterable[models.QuerySet[Any]], folder: Path) -> int:
    """A line of column names, then a line for each row. Returns the number of rows."""
    names, count = [field.attname for field in model._meta.concrete_fields], 0
    encode = json.JSONEncoder(separators=(",", ":"), default=_as_text).encode
    with (folder / file_name(model)).open("xb") as file:
        os.fchmod(file.fileno(), 0o600)
        with gzip.open(file, "wt", compresslevel=1, encoding="ascii") as lines:
            lines.write(encode(names) + "\n")
            for part in parts:
                for row in part.order_by("pk").values_list(*names).iterator(_CHUNK):
                    lines.write(encode(row) + "\n")
                    count += 1
        file.flush()
        os.fsync(file.fileno())
    return count


def _as_text(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else base64.b64encode(value).decode()


def read(model: Table, folder: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(folder / file_name(model), "rt", encoding="ascii") as lines:
        names = json.loads(next(lines))
        yield from (dict(zip(names, json.loads(line), strict=True)) for line in lines)


def load(model: Table, rows: Iterable[dict[str, Any]]) -> None:
    """Insert rows as `read` gives them, with their ids. Call it inside a transaction."""
    alias, fields = router.db_for_write(model), model._meta.concrete_fields
    adapters = [(field.attname, _adapter(field, alias)) for field in fields]
    values = ([None if row[name] is None else adapt(row[name]) for name, adapt in adapters] for row in rows)
    while chunk := list(islice(values, _CHUNK)):
        sql.insert_values(model._meta.db_table, [str(field.column) for field in fields], chunk, alias)
    for statement in connections[alias].ops.sequence_reset_sql(no_style(), [model]):
        sql.query(statement, alias=alias)


def _adapter(field: object, alias: str) -> Callable[[Any], Any]:
    if isinstance(field, models.BinaryField):
        return base64.b64decode
    if isinstance(field, models.DateTimeField):
        return lambda text: connections[alias].ops.adapt_datetimefield_value(datetime.fromisoformat(text))
    if isinstance(field, models.JSONField):
        return json.dumps
    return lambda value: value
