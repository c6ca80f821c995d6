"""A memory's vectors at rest: sealed under its own key, so that an erasure destroys them with its text."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from governance.models import Memory, Status, Vector
from governance.proofs import sealing
from governance.storage import keyring, sql

_TABLE, _MEMORIES = Vector._meta.db_table, Memory._meta.db_table
# A redaction gives a memory a new key, and another model gives other vectors. Both leave it without.
_JOINED = f"{_MEMORIES} m LEFT JOIN {_TABLE} v ON v.record = m.id AND v.key_id = m.key_id AND v.embedder = %s"
_ACTIVE = f"m.status = '{Status.ACTIVE}'"

Stored = dict[int, bytes | None]  # by memory; None where it has no vectors yet


def add(rows: Sequence[tuple[Memory, str, bytes]]) -> None:
    """(memory, embedder, vectors), in place of what the memory had. Call it under the tenant's lock."""
    keys = keyring.fetch({memory.key_id for memory, _, _ in rows})
    sealed = [
        (memory.id, memory.key_id, embedder, sealing.Sealer(key).seal(plain, f"vector/{memory.id}"))
        for memory, embedder, plain in rows
        if (key := keys.get(memory.key_id))
    ]
    remove([row[0] for row in sealed])
    sql.insert_values(_TABLE, ("record", "key_id", "embedder", "sealed"), sealed)


def remove(records: Collection[int]) -> None:
    if records:
        condition, parameters = sql.among("record", records)
        sql.query(f"DELETE FROM {_TABLE} WHERE {condition}", parameters)


def in_place(embedder: str, tenant_id: int, scope: int, audience: str) -> Stored:
    """Of the active memories there."""
    condition = "m.scope = %s AND m.tenant_id = %s AND m.audience = %s"
    return _read(embedder, condition, [scope, tenant_id, audience])


def of(embedder: str, records: Collection[int]) -> Stored:
    """Of those that are active."""
    return _read(embedder, *sql.among("m.id", records)) if records else {}


def lacking(embedder: str, after: int, through: int) -> list[int]:
    """The active memories in a range of ids that have none."""
    condition = f"m.id > %s AND m.id <= %s AND {_ACTIVE} AND v.record IS NULL"
    rows = sql.query(
        f"SELECT m.id FROM {_JOINED} WHERE {condition} ORDER BY m.id", [embedder, after, through]
    )
    return [record for (record,) in rows]


def _read(embedder: str, condition: str, parameters: list[Any]) -> Stored:
    statement = f"SELECT m.id, m.key_id, v.sealed FROM {_JOINED} WHERE {condition} AND {_ACTIVE}"
    rows = sql.query(statement, [embedder, *parameters])
    keys = keyring.fetch([key_id for _, key_id, sealed in rows if sealed])
    return {record: _opened(record, sealed, keys.get(key_id)) for record, key_id, sealed in rows}


def _opened(record: int, sealed: bytes | None, key: bytes | None) -> bytes | None:
    """One that is damaged counts as missing: it can be made again."""
    with suppress(sealing.DoesNotOpen):
        return sealing.Sealer(key).open(bytes(sealed), f"vector/{record}") if sealed and key else None
    return None
