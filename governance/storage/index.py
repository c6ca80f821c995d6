"""The posting lists: adding, moving, removing and reading them."""

import struct
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from pydantic_core import from_json, to_json

from governance.models import IndexEntry, Memory, Posting, SealedRow, Status, StatusGroup
from governance.storage import sql

# The first two, three or four of a posting's term, shelf, scope and audience.
Probe = tuple[int, ...]
ALL = 2**31

_POSTINGS, _ENTRIES = Posting._meta.db_table, IndexEntry._meta.db_table
_COLUMNS = ("term", "shelf", "scope", "audience", "record")
_ENTRY_COLUMNS = ("record", "shelf", "scope", "audience", "terms")
_ROWS_AT_ONCE = 20_000
_ONE_POSTING = " AND ".join(f"{column} = %s" for column in _COLUMNS)
_STATUS_GROUPS: dict[str, int] = {
    Status.ACTIVE: StatusGroup.ACTIVE,
    Status.PENDING: StatusGroup.HELD,
    Status.REJECTED: StatusGroup.HELD,
}


def status_group_of(status: str) -> int:
    return int(_STATUS_GROUPS.get(status, StatusGroup.PAST))


def audience_number(audience: str) -> int:
    """Narrows a look-up. It may collide, so readers still check the row's audience."""
    return 0 if audience == "tenant" else zlib.crc32(audience.encode()) >> 1


def position(row: SealedRow) -> tuple[int, int, int]:
    """The shelf, scope and audience under which a row is posted."""
    shelf = status_group_of(row.status if isinstance(row, Memory) else Status.ACTIVE)
    return shelf, row.scope, audience_number(getattr(row, "audience", "tenant"))


def add(rows: Iterable[tuple[SealedRow, Collection[int]]]) -> None:
    postings, entries = [], []
    for row, terms in rows:
        shelf, scope, audience = position(row)
        record = row.id
        postings += [(term, shelf, scope, audience, record) for term in terms]
        entries.append((record, shelf, scope, audience, pack(terms)))
    postings.sort()  # each page of the tree is then visited once
    sql.insert_values(_POSTINGS, _COLUMNS, postings)
    sql.insert_values(_ENTRIES, _ENTRY_COLUMNS, entries)


class SortedPostings:
    """Those of many new records in one position, made ready before their consecutive ids are known."""

    def __init__(self, packed_terms: Sequence[bytes], place: tuple[int, int, int]) -> None:
        self._packed, self._place = packed_terms, place
        terms = np.frombuffer(b"".join(packed_terms), ">i8").astype(np.int64)
        offsets = np.repeat(np.arange(len(packed_terms)), [len(each) // 8 for each in packed_terms])
        order = terms.argsort(kind="stable")  # NumPy sorts without the GIL
        self._terms, self._offsets = terms[order], offsets[order]

    def insert(self, first_id: int) -> None:
        shelf, scope, audience = self._place
        for start in range(0, len(self._terms), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            pairs = zip(self._terms[part].tolist(), (self._offsets[part] + first_id).tolist(), strict=True)
            sql.insert_values(_POSTINGS, _COLUMNS, [(term, shelf, scope, audience, id) for term, id in pairs])
        for start in range(0, len(self._packed), _ROWS_AT_ONCE):
            some = enumerate(self._packed[start : start + _ROWS_AT_ONCE], first_id + start)
            sql.insert_values(_ENTRIES, _ENTRY_COLUMNS, [(id, *self._place, terms) for id, terms in some])


def regroup(memories: Iterable[Memory]) -> None:
    groups = {memory.id: status_group_of(memory.status) for memory in memories}
    moves = [(groups[each[4]], *each) for each in _postings_of(groups) if each[1] != groups[each[4]]]
    sql.execute_many(f"UPDATE {_POSTINGS} SET shelf = %s WHERE {_ONE_POSTING}", moves)
    moved = {(move[0], move[5]) for move in moves}
    sql.execute_many(f"UPDATE {_ENTRIES} SET shelf = %s WHERE record = %s", sorted(moved))


def remove(records: Collection[int]) -> None:
    sql.execute_many(f"DELETE FROM {_POSTINGS} WHERE {_ONE_POSTING}", _postings_of(records))
    sql.execute_many(f"DELETE FROM {_ENTRIES} WHERE record = %s", [(record,) for record in records])


def terms_of(records: Collection[int]) -> dict[int, tuple[int, ...]]:
    return {entry[0]: _unpack(entry[4]) for entry in _entries(records)}


def _postings_of(records: Collection[int]) -> list[tuple[int, ...]]:
    return sorted(
        (term, *place, record) for record, *place, terms in _entries(records) for term in _unpack(terms)
    )


def _entries(records: Collection[int]) -> list[tuple[int, int, int, int, bytes]]:
    if not records:
        return []
    condition, parameters = sql.among("record", records)
    return sql.query(
        f"SELECT record, shelf, scope, audience, terms FROM {_ENTRIES} WHERE {condition}", parameters
    )


def pack(terms: Collection[int]) -> bytes:
    return struct.pack(f">{len(terms)}q", *terms)


def _unpack(terms: bytes) -> tuple[int, ...]:
    return struct.unpack(f">{len(terms) // 8}q", terms)


def newest(limits: Mapping[Probe, int]) -> dict[Probe, list[int]]:
    """For each probe its newest records, up to its limit. Probes of one length; one query per limit."""
    found: dict[Probe, list[int]] = {}
    for limit in set(limits.values()):
        probes = [probe for probe in limits if limits[probe] == limit]
        found.update(zip(probes, _lists(probes, limit), strict=True))
    return found


def posted(terms: Collection[int]) -> set[int]:
    """Those that have a posting anywhere. Much cheaper than `newest` to ask, when few do."""
    exists = f"EXISTS (SELECT 1 FROM {_POSTINGS} WHERE term = given.value)"
    if sql.is_sqlite():
        statement = f"SELECT json_group_array(value) FROM json_each(%s) given WHERE {exists}"
        return set(from_json(sql.query(statement, [to_json(list(terms)).decode()])[0][0]))
    lateral = f"LATERAL (SELECT 1 FROM {_POSTINGS} WHERE term = given.value LIMIT 1) one"
    statement = f"SELECT value FROM unnest(%s::bigint[]) given(value), {lateral}"
    return {term for (term,) in sql.query(statement, [sql.array(terms)])}


def _lists(probes: Sequence[Probe], limit: int) -> list[list[int]]:
    statement = _lists_statement(len(probes[0]))
    if sql.is_sqlite():
        return [from_json(each) for (each,) in sql.query(statement, [limit, to_json(probes).decode()])]
    return [each for (each,) in sql.query(statement, [limit, *map(sql.array, zip(*probes, strict=True))])]


@cache
def _lists_statement(depth: int) -> str:
    given, order = _COLUMNS[:depth], ", ".join(f"p.{column} DESC" for column in _COLUMNS[depth:])
    if sql.is_sqlite():
        match = " AND ".join(
            f"p.{column} = json_extract(j.value, '$[{n}]')" for n, column in enumerate(given)
        )
        postings = f"SELECT p.record FROM {_POSTINGS} p WHERE {match} ORDER BY {order} LIMIT %s"
        return f"SELECT (SELECT json_group_array(record) FROM ({postings})) FROM json_each(%s) j"
    match = " AND ".join(f"p.{column} = j.{column}" for column in given)
    postings = f"SELECT p.record FROM {_POSTINGS} p WHERE {match} ORDER BY {order} LIMIT %s"
    arrays = ", ".join(["%s::bigint[]"] * depth)
    return (
        f"SELECT ARRAY({postings}) FROM unnest({arrays}) WITH ORDINALITY j({', '.join(given)}, n) ORDER BY n"
    )
