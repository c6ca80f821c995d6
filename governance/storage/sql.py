"""The few statements that run on every write, without the cost of compiling a queryset for each."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import chain, groupby
from operator import attrgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

ModelT = TypeVar("ModelT", bound=models.Model)
Row = Sequence[Any]
_ROWS_A_STATEMENT = 40


@cache
def is_sqlite(alias: str = DEFAULT_DB_ALIAS) -> bool:
    return connections[alias].vendor == "sqlite"


def query(statement: str, parameters: Row = (), alias: str = DEFAULT_DB_ALIAS) -> list[tuple[Any, ...]]:
    with connections[alias].cursor() as cursor:
        cursor.execute(statement, parameters)
        return list(cursor.fetchall()) if cursor.description else []


def execute_many(statement: str, rows: Sequence[Row], alias: str = DEFAULT_DB_ALIAS) -> None:
    if rows:
        with connections[alias].cursor() as cursor:
            cursor.executemany(statement, rows)


def among(column: str, numbers: Iterable[int], alias: str = DEFAULT_DB_ALIAS) -> tuple[str, list[Any]]:
    """A condition and its one parameter, however many numbers there are."""
    if is_sqlite(alias):
        return f"{column} IN (SELECT value FROM json_each(%s))", [json.dumps(list(numbers))]
    return f"{column} = ANY(%s::bigint[])", [array(numbers)]


def array(numbers: Iterable[int]) -> str:
    return "{" + ",".join(map(str, numbers)) + "}"


def timestamp(moment: Any) -> Any:
    return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(moment)


def insert_values(
    table: str, columns: Sequence[str], rows: Sequence[Row], alias: str = DEFAULT_DB_ALIAS
) -> None:
    names = ", ".join(f'"{column}"' for column in columns)
    if is_sqlite(alias):
        # Several rows a statement, because each statement gives up the GIL and waits for it again.
        size, one = min(len(rows), _ROWS_A_STATEMENT), f"({','.join(['%s'] * len(columns))})"
        groups = [list(chain.from_iterable(rows[at : at + size])) for at in range(0, len(rows), size or 1)]
        for length, alike in groupby(groups, len):
            values = ",".join([one] * (length // len(columns)))
            execute_many(f"INSERT INTO {table} ({names}) VALUES {values}", list(alike), alias)
    elif rows:
        connection = connections[alias]
        with (
            connection.cursor() as cursor,
            connection.wrap_database_errors,
            cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy,
        ):
            for row in rows:
                copy.write_row(row)


def insert(rows: Sequence[models.Model]) -> None:
    """Insert rows of one model, whose primary keys are set."""
    table = _table(type(rows[0]))
    insert_values(table.name, table.columns, [table.values(row) for row in rows])
    for row in rows:
        row._state.adding = False


def update(rows: Sequence[models.Model]) -> None:
    """Write back whole rows of one model. They must have been read under the tenant's lock."""
    table = _table(type(rows[0]))
    assignments = ", ".join(f'"{column}" = %s' for column in table.columns if column != table.key)
    key = table.columns.index(table.key)
    values = [[*each[:key], *each[key + 1 :], each[key]] for each in map(table.values, rows)]
    execute_many(f'UPDATE {table.name} SET {assignments} WHERE "{table.key}" = %s', values)


def select(model: type[ModelT], condition: str, parameters: Row) -> list[ModelT]:
    table = _table(model)
    found = query(f"SELECT {table.column_list} FROM {table.name} WHERE {condition}", parameters)
    return [model.from_db(DEFAULT_DB_ALIAS, table.attributes, table.converted(row)) for row in found]


def by_id(model: type[ModelT], ids: Collection[int]) -> list[ModelT]:
    return select(model, *among("id", ids)) if ids else []


class _Table:
    def __init__(self, model: type[models.Model]) -> None:
        connection = connections[DEFAULT_DB_ALIAS]
        fields = [field for field in model._meta.fields if field.concrete]
        self.name = model._meta.db_table
        self.key = str(model._meta.pk.column)
        self.columns = [str(field.column) for field in fields]
        self.column_list = ", ".join(f'"{column}"' for column in self.columns)
        self.attributes = [field.attname for field in fields]
        self._read = attrgetter(*self.attributes)
        self._adapters: list[tuple[int, Callable[[Any], Any]]] = []
        self._converters = []
        for position, field in enumerate(fields):
            if isinstance(field, models.JSONField):
                self._adapters.append((position, json.dumps))
            elif isinstance(field, models.DateTimeField):
                self._adapters.append((position, timestamp))
            column = field.get_col(self.name)
            for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection):
                self._converters.append((position, convert, column))

    def values(self, row: models.Model) -> list[Any]:
        values = list(self._read(row))
        for position, adapt in self._adapters:
            if values[position] is not None:
                values[position] = adapt(values[position])
        return values

    def converted(self, row: Row) -> list[Any]:
        values, connection = list(row), connections[DEFAULT_DB_ALIAS]
        for position, convert, column in self._converters:
            values[position] = convert(values[position], column, connection)
        return values


_table: Callable[[type[models.Model]], _Table] = cache(_Table)
