"""The few statements that run on every write, without the cost of compiling a queryset for each."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from pydantic_core import from_json, to_json

from governance.models.base import assemble

ModelT = TypeVar("ModelT", bound=models.Model)
Row = Sequence[Any]
_ROWS_A_STATEMENT = 40


@cache
def is_sqlite(alias: str = DEFAULT_DB_ALIAS) -> bool:
    return connections[alias].vendor == "sqlite"


def query(statement: str, parameters: Row = (), alias: str = DEFAULT_DB_ALIAS) -> list[tuple[Any, ...]]:
    connection = connections[alias]
    if _is_direct(connection):
        with connection.wrap_database_errors:
            return list(connection.connection.execute(_in_sqlites_style(statement), parameters))
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return list(cursor.fetchall()) if cursor.description else []


def execute_many(statement: str, rows: Sequence[Row], alias: str = DEFAULT_DB_ALIAS) -> None:
    if not rows:
        return
    connection = connections[alias]
    if _is_direct(connection):
        with connection.wrap_database_errors:
            connection.connection.executemany(_in_sqlites_style(statement), rows)
        return
    with connection.cursor() as cursor:
        cursor.executemany(statement, rows)


def _is_direct(connection: BaseDatabaseWrapper) -> bool:
    """Django's cursor costs more than SQLite's work on these statements. It is used when it has a job."""
    return (
        connection.vendor == "sqlite"
        and connection.connection is not None
        and not (connection.force_debug_cursor or connection.execute_wrappers or connection.needs_rollback)
    )


@lru_cache(512)
def _in_sqlites_style(statement: str) -> str:
    return statement.replace("%s", "?")


def among(column: str, numbers: Iterable[int], alias: str = DEFAULT_DB_ALIAS) -> tuple[str, list[Any]]:
    """A condition and its one parameter, however many numbers there are."""
    if is_sqlite(alias):
        return f"{column} IN (SELECT value FROM json_each(%s))", [to_json(list(numbers)).decode()]
    return f"{column} = ANY(%s::bigint[])", [array(numbers)]


def array(numbers: Iterable[int]) -> str:
    return "{" + ",".join(map(str, numbers)) + "}"


@lru_cache(16)  # a batch stamps all its rows with one moment
def timestamp(moment: datetime) -> datetime | str:
    """As Django stores it."""
    return str(moment.astimezone(UTC).replace(tzinfo=None)) if is_sqlite() else moment


def insert_values(
    table: str, columns: Sequence[str], rows: Sequence[Row], alias: str = DEFAULT_DB_ALIAS
) -> None:
    if is_sqlite(alias):
        # Several rows a statement, because each statement gives up the GIL and waits for it again.
        size = _ROWS_A_STATEMENT
        groups = [list(chain.from_iterable(rows[at : at + size])) for at in range(0, len(rows), size)]
        for length, alike in groupby(groups, len):
            execute_many(_insertion(table, tuple(columns), length // len(columns)), list(alike), alias)
    elif rows:
        connection, names = connections[alias], _listed(columns)
        with (
            connection.cursor() as cursor,
            connection.wrap_database_errors,
            cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy,
        ):
            for row in rows:
                copy.write_row(row)


@lru_cache(512)
def _insertion(table: str, columns: tuple[str, ...], count: int) -> str:
    one = f"({','.join(['%s'] * len(columns))})"
    return f"INSERT INTO {table} ({_listed(columns)}) VALUES {','.join([one] * count)}"


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def insert(rows: Sequence[models.Model]) -> None:
    """Insert rows of one model, whose primary keys are set."""
    table = _table(type(rows[0]))
    insert_values(table.name, table.columns, [table.values(row) for row in rows])
    for row in rows:
        row._state.adding = False


def update(rows: Sequence[models.Model]) -> None:
    """Write back whole rows of one model. They must have been read under the tenant's lock."""
    table = _table(type(rows[0]))
    key = table.key_position
    values = [[*each[:key], *each[key + 1 :], each[key]] for each in map(table.values, rows)]
    execute_many(table.update, values)


def select(model: type[ModelT], condition: str, parameters: Row) -> list[ModelT]:
    table = _table(model)
    found = query(f"SELECT {table.column_list} FROM {table.name} WHERE {condition}", parameters)
    return [table.row(values) for values in found]


def select_joined(joined: tuple[type[models.Model], ...], condition: str, parameters: Row) -> list[list[Any]]:
    """Rows of the first model, each with the rows of the others that its foreign keys name."""
    tables, found = [_table(model) for model in joined], []
    for values in query(f"{_join(joined)} WHERE {condition}", parameters):
        remaining = iter(values)
        found.append([table.row(islice(remaining, len(table.columns))) for table in tables])
    return found


@cache
def _join(joined: tuple[type[models.Model], ...]) -> str:
    first, *others = map(_table, joined)
    keys = {field.related_model: field.column for field in joined[0]._meta.fields}
    links = " ".join(
        f"JOIN {other.name} ON {other.name}.id = {first.name}.{keys[other.model]}" for other in others
    )
    return f"SELECT {', '.join(table.column_list for table in (first, *others))} FROM {first.name} {links}"


def by_id(model: type[ModelT], ids: Collection[int]) -> list[ModelT]:
    return select(model, *among("id", ids)) if ids else []


class _Table:
    def __init__(self, model: type[models.Model]) -> None:
        fields = [field for field in model._meta.fields if field.concrete]
        key = str(model._meta.pk.column)
        self.model, self.name = model, model._meta.db_table
        self.columns = tuple(str(field.column) for field in fields)
        self.column_list = ", ".join(f'{self.name}."{column}"' for column in self.columns)
        self.key_position = self.columns.index(key)
        assignments = ", ".join(f'"{column}" = %s' for column in self.columns if column != key)
        self.update = f'UPDATE {self.name} SET {assignments} WHERE "{key}" = %s'
        self._attributes = [field.attname for field in fields]
        self._read = itemgetter(*self._attributes)
        self._adapters = [
            (position, adapt) for position, field in enumerate(fields) if (adapt := _adapter(field))
        ]
        self._converters = [(field.attname, convert) for field in fields if (convert := _converter(field))]

    def values(self, row: models.Model) -> list[Any]:
        values = list(self._read(vars(row)))
        for position, adapt in self._adapters:
            if values[position] is not None:
                values[position] = adapt(values[position])
        return values

    def row(self, values: Iterable[Any]) -> Any:
        attributes = dict(zip(self._attributes, values, strict=True))
        for name, convert in self._converters:
            if attributes[name] is not None:
                attributes[name] = convert(attributes[name])
        return assemble(self.model, attributes, stored_in=DEFAULT_DB_ALIAS)


def _adapter(field: models.Field[Any, Any]) -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return lambda value: to_json(value).decode()
    return timestamp if isinstance(field, models.DateTimeField) else None


def _converter(field: models.Field[Any, Any]) -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return from_json
    if is_sqlite() and isinstance(field, models.DateTimeField):
        return lambda moment: moment.replace(tzinfo=UTC)
    return None


_table: Callable[[type[models.Model]], _Table] = cache(_Table)
