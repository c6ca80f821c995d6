"""A memory's vectors at rest: sealed under its own key, so that an erasure destroys them with its text."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from governance.judges.base import ModelJudge
from governance.models import Memory, Status, Vector
from governance.proofs import sealing
from governance.storage import keyring, sql

_TABLE, _MEMORIES = Vector._meta.db_table, Memory._meta.db_table
# A redaction gives a memory a new key, and another model gives other vectors. Both leave it without.
_JOINED = f"{_MEMORIES} m LEFT JOIN {_TABLE} v ON v.record = m.id AND v.key_id = m.key_id AND v.embedder = %s"
_ACTIVE = f"m.status = '{Status.ACTIVE}'"

OWNER = 0  # the subject number of a memory about its scope's owner
_FORMAT = 1  # raise it when a text would give other bytes: all vectors are then made again

Array = np.ndarray[Any, Any]
Stored = dict[int, bytes | None]  # by memory; None where it has no vectors yet


def label(judge: ModelJudge) -> str:
    """What stored vectors must have been made by."""
    return f"{_FORMAT}/{judge.embedder}"


def unpack(packed: bytes) -> Array:
    """One row a sentence. Several memories' bytes may be joined."""
    return np.frombuffer(packed, layout(int.from_bytes(packed[:4], "little")))


def layout(width: int) -> np.dtype[Any]:
    return np.dtype(
        [*((name, "<u4") for name in ("width", "subject", "start", "end")), ("vector", "i1", width)]
    )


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


def active(tenant_id: int, scope: int | None) -> list[int]:
    """The memories of a scope, or of all."""
    within, given = ("", []) if scope is None else ("m.scope = %s AND ", [scope])
    statement = f"SELECT m.id FROM {_MEMORIES} m WHERE {within}m.tenant_id = %s AND {_ACTIVE}"
    return sorted(record for (record,) in sql.query(statement, [*given, tenant_id]))


def of(embedder: str, records: Collection[int]) -> Stored:
    """Of those that are active."""
    rows = _rows(embedder, records)
    keys = keyring.fetch([key_id for _, _, key_id, sealed in rows if sealed])
    return {record: _opened(record, sealed, keys.get(key_id)) for record, _, key_id, sealed in rows}


def by_audience(embedder: str, records: Collection[int]) -> dict[str, Stored]:
    """As `of`, but without those whose key is gone: they can never have one."""
    rows, found = _rows(embedder, records), defaultdict[str, Stored](dict)
    keys = keyring.fetch([key_id for _, _, key_id, _ in rows])
    if len(keys) < len(rows):
        keyring.require_current()
    for record, audience, key_id, sealed in rows:
        if key := keys.get(key_id):
            found[audience][record] = _opened(record, sealed, key)
    return found


def lacking_among(embedder: str, records: Collection[int]) -> list[int]:
    """The active memories that have none, or a damaged one."""
    return sorted(record for record, packed in of(embedder, records).items() if not packed)


def count_lacking(embedder: str, after: int, through: int) -> int:
    condition = f"m.id > %s AND m.id <= %s AND {_ACTIVE} AND v.record IS NULL"
    statement = f"SELECT count(*) FROM {_JOINED} WHERE {condition}"
    return int(sql.query(statement, [embedder, after, through])[0][0])


def _rows(embedder: str, records: Collection[int]) -> list[tuple[Any, ...]]:
    if not records:
        return []
    condition, parameters = sql.among("m.id", records)
    statement = f"SELECT m.id, m.audience, m.key_id, v.sealed FROM {_JOINED} WHERE {condition} AND {_ACTIVE}"
    return sql.query(statement, [embedder, *parameters])


def _opened(record: int, sealed: bytes | None, key: bytes | None) -> bytes | None:
    """One that is damaged counts as missing: it can be made again."""
    with suppress(sealing.DoesNotOpen):
        return sealing.Sealer(key).open(bytes(sealed), f"vector/{record}") if sealed and key else None
    return None
