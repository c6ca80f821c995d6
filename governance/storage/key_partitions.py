"""On PostgreSQL, taking destroyed keys out of the keyring's files.

An update leaves the old row in the file, and VACUUM frees its space without overwriting it. Only writing
the table anew ends it. So the keys lie in partitions of bounded size, and an erasure rewrites just those
that it touched. Rows are copied FROZEN: a backup whose snapshot is older would otherwise see none of them.
The column is neither sampled by ANALYZE nor moved to TOAST, and the one index holds only ids.
"""

import re
import time
from collections.abc import Callable, Collection
from functools import partial
from itertools import pairwise

from django.db import OperationalError, connections
from psycopg.errors import LockNotAvailable

from governance.errors import Unavailable
from governance.models import KEYRING, RecordKey
from governance.storage import keyring, sql, transactions

KEYS_EACH = 16_384
_TABLE = RecordKey._meta.db_table
_ATTEMPTS = 25
_PAUSE_SECONDS = 0.2
_LOCK_WAIT = "100ms"  # readers queue behind a waiting rewrite, so it gives up early
_BOUNDS = re.compile(r"FOR VALUES FROM \((.+)\) TO \((.+)\)")


def rewrite(key_ids: Collection[int]) -> None:
    """Call it once the destruction of these keys is committed."""
    if sql.is_sqlite(KEYRING):
        return
    condition, parameters = sql.among("id", key_ids, KEYRING)
    with keyring.reachable():
        one_of_each = f"SELECT min(id) FROM {_TABLE} WHERE {condition} GROUP BY tableoid"
        for (key_id,) in sql.query(one_of_each, parameters, KEYRING):
            if not any(_attempt(partial(_rewrite, key_id), _PAUSE_SECONDS) for _ in range(_ATTEMPTS)):
                raise Unavailable(
                    "A long read (a backup, say) keeps the keyring's table in use. "
                    "The erasure finishes by itself when that ends.",
                    code="journal_busy",
                )


def divide() -> None:
    """New keys all enter the last partition. Once it is overfull, cut it up; if it is busy, next time."""
    if not sql.is_sqlite(KEYRING):
        with keyring.reachable():
            if _cuts(_partition_of(None)):
                _attempt(_divide)


def _attempt(change: Callable[[], None], pause: float = 0) -> bool:
    try:
        with transactions.writing(KEYRING):
            _run(f"SET LOCAL lock_timeout = '{_LOCK_WAIT}'")
            _run(f"LOCK TABLE ONLY {_TABLE} IN SHARE UPDATE EXCLUSIVE MODE")  # against these two only
            change()
    except OperationalError as error:
        if not isinstance(error.__cause__, LockNotAvailable):
            raise
        time.sleep(pause)
        return False
    return True


def _rewrite(key_id: int) -> None:
    partition = _partition_of(key_id)
    _run(f"LOCK TABLE {partition} IN ACCESS EXCLUSIVE MODE")
    rows = _read(f"SELECT id, wrapped FROM {partition}")
    _run(f"TRUNCATE {partition}")
    _fill(partition, rows)


def _divide() -> None:
    _run(f"LOCK TABLE ONLY {_TABLE} IN ACCESS EXCLUSIVE MODE")
    old = _partition_of(None)
    if not (cuts := _cuts(old)):
        return
    [(bounds,)] = _run(f"SELECT pg_get_expr(relpartbound, oid) FROM pg_class WHERE oid = '{old}'::regclass")
    [(low, high)] = _BOUNDS.findall(bounds)
    _run(f"ALTER TABLE {_TABLE} DETACH PARTITION {old}")
    _run(f"ALTER TABLE {old} RENAME TO {_TABLE}_old")
    old = f"{_TABLE}_old"
    [(first, last)] = _run(f"SELECT min(id), max(id) FROM {old}")
    edges = [(first, low), *((cut, cut) for cut in cuts), (last + 1, high)]
    for (start, lower), (end, upper) in pairwise(edges):
        new = f"{_TABLE}_{start}"
        _run(f"CREATE TABLE {new} PARTITION OF {_TABLE} FOR VALUES FROM ({lower}) TO ({upper})")
        _run(f"ALTER TABLE {new} ALTER wrapped SET STATISTICS 0")
        _fill(new, _read(f"SELECT id, wrapped FROM {old} WHERE id >= {start} AND id < {end} ORDER BY id"))
    _run(f"DROP TABLE {old}")


def _partition_of(key_id: int | None) -> str:
    """That of the newest key, if none is given. Without any key, the whole table stands for it."""
    which = "ORDER BY id DESC LIMIT 1" if key_id is None else f"WHERE id = {key_id}"
    found = _run(f"SELECT tableoid::regclass::text FROM {_TABLE} {which}")
    return str(found[0][0]) if found else _TABLE


def _cuts(partition: str) -> list[int]:
    numbered = f"SELECT id, row_number() OVER (ORDER BY id) - 1 AS n FROM {partition}"
    return [
        cut for (cut,) in _run(f"SELECT id FROM ({numbered}) AS keys WHERE n > 0 AND mod(n, {KEYS_EACH}) = 0")
    ]


def _read(select: str) -> bytes:
    connection = connections[KEYRING]
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY ({select}) TO STDOUT (FORMAT binary)") as copy,
    ):
        return b"".join(copy)


def _fill(partition: str, rows: bytes) -> None:
    connection = connections[KEYRING]
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {partition} (id, wrapped) FROM STDIN (FORMAT binary, FREEZE)") as copy,
    ):
        copy.write(rows)


_run = partial(sql.query, alias=KEYRING)
