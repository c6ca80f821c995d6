"""What the burst tripwire reads about a source. Imported rows count nowhere."""

# ruff: noqa: S608  (only table names and constants are put into SQL text)

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from governance.models import Finding, Memory, Provenance, Source, Status
from governance.queries import unseal
from governance.storage import sql

_MEMORIES = Memory._meta.db_table
_OWN = f"source_id = %s AND provenance = '{Provenance.OBSERVED}'"
_LAST = f"SELECT id FROM {_MEMORIES} WHERE {_OWN} AND stored_at {{}} %s ORDER BY stored_at DESC LIMIT 16"
# A clock that was set back passes the times of old writes again. Their ids tell them from recent ones:
# they are lower than that of some write which lies well outside the span, on either side.
_OUTSIDE = (
    f"SELECT coalesce(max(id), 0) FROM (SELECT id FROM ({_LAST.format('>=')}) AS later "
    f"UNION ALL SELECT id FROM ({_LAST.format('<=')}) AS earlier) AS outside"
)
_WITHIN = f"{_OWN} AND stored_at > %s AND stored_at < %s AND +id > ({_OUTSIDE})"
_OPENED = 2000  # a batch, however many busy scopes it names
_HOLDS_READ = 2000
# Another host's clock may run this far ahead. Later writes are from before the clock was set back.
_CLOCK_SKEW = timedelta(seconds=30)


class Counts(NamedTuple):
    in_window: int
    in_period: int
    first: int  # the id of the period's first write


class Hold(NamedTuple):
    memory: int
    scope: int
    admitted: bool
    status: str


def _within(source: Source, now: datetime, span: timedelta) -> list[object]:
    start, end, before = map(sql.timestamp, (now - span, now + _CLOCK_SKEW, now - span - _CLOCK_SKEW))
    return [source.id, start, end, source.id, end, source.id, before]


def count_within(source: Source, now: datetime, span: timedelta, at_most: int) -> int:
    [(count,)] = sql.query(
        f"SELECT count(*) FROM (SELECT 1 FROM {_MEMORIES} WHERE {_WITHIN} LIMIT %s) AS recent",
        [*_within(source, now, span), at_most],
    )
    return int(count)


def counts_by_scope(
    source: Source, scopes: Collection[int], now: datetime, window: timedelta, period: timedelta
) -> dict[int, Counts]:
    among, parameters = sql.among("scope", scopes)
    rows = sql.query(
        "SELECT scope, count(*) FILTER (WHERE stored_at > %s), count(*), min(id) "
        f"FROM {_MEMORIES} WHERE {_WITHIN} AND {among} GROUP BY scope",
        [sql.timestamp(now - window), *_within(source, now, period), *parameters],
    )
    return {scope: Counts(*counts) for scope, *counts in rows}


def latest(
    source: Source, scopes: Collection[int], now: datetime, span: timedelta, each: int
) -> list[Memory]:
    """The source's last writes at each scope, opened, oldest first."""
    if not scopes:
        return []
    among, parameters = sql.among("scope", scopes)
    numbered = (
        "SELECT id, row_number() OVER (PARTITION BY scope ORDER BY id DESC) AS age "
        f"FROM {_MEMORIES} WHERE {_WITHIN} AND {among}"
    )
    rows = sql.select(
        Memory,
        f"id IN (SELECT id FROM ({numbered}) AS numbered WHERE age <= %s ORDER BY age LIMIT %s) ORDER BY id",
        [*_within(source, now, span), *parameters, each, _OPENED],
    )
    return unseal.rows(rows)


def established_by_others(source: Source, before: Mapping[int, int], at_least: int) -> set[int]:
    """The scopes at which other sources have enough active memories, older than the id given for each."""
    given = ", ".join(["(CAST(%s AS bigint), CAST(%s AS bigint))"] * len(before))
    enough = (
        f"SELECT 1 FROM {_MEMORIES} m WHERE m.scope = given.scope AND m.tenant_id = %s "
        f"AND m.status = '{Status.ACTIVE}' AND m.provenance = '{Provenance.OBSERVED}' "
        "AND m.source_id <> %s AND m.id < given.arrival LIMIT 1 OFFSET %s"
    )
    rows = sql.query(
        f"WITH given (scope, arrival) AS (VALUES {given}) SELECT scope FROM given WHERE ({enough}) = 1",
        [*(number for pair in before.items() for number in pair), source.tenant_id, source.id, at_least - 1],
    )
    return {scope for (scope,) in rows}


def holds(source: Source) -> list[Hold]:
    """The source's last writes that were held as a burst, as they stand now."""
    rows = Finding.objects.filter(source=source.id, code="burst").order_by("-id")
    columns = rows.values_list("memory", "memory__scope", "memory__admitted", "memory__status")
    return [Hold(*each) for each in columns[:_HOLDS_READ]]


def admitted(source: Source, until: datetime, at_most: int) -> list[tuple[int, datetime]]:
    """The scope and moment of those that were let in, among the source's last writes up to a moment."""
    rows = Memory.objects.filter(source=source.id, provenance=Provenance.OBSERVED, stored_at__lte=until)
    last = rows.order_by("-stored_at").values_list("scope", "stored_at", "admitted")[:at_most]
    return [(scope, at) for scope, at, was_admitted in last if was_admitted]
