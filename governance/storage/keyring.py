"""Record keys: drawn ahead in blocks, fetched for one request, destroyed in place."""

import os
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from django.db import Error as DatabaseError
from django.db import connections

from governance import home
from governance.errors import Damaged, Unavailable
from governance.models import KEYRING, Keyring, RecordKey
from governance.proofs import sealing
from governance.storage import sql, transactions

_FIRST_BLOCK, _LARGEST_BLOCK = 32, 4096
_TABLE = RecordKey._meta.db_table

_unused: deque[tuple[int, bytes]] = deque()
_stocking = threading.Lock()
_block_size = _FIRST_BLOCK
# A child that kept its parent's stock would seal two records under one key.
os.register_at_fork(after_in_child=_unused.clear)


@cache
def wrapper() -> sealing.Sealer:
    """Seals under the master secret."""
    return sealing.Sealer(home.derived_key("wrapping"))


@contextmanager
def reachable() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        connections[KEYRING].close()
        cause = str(error).partition("\n")[0]
        raise Unavailable(f"The keyring cannot be used: {cause}", code="keyring_unavailable") from error


def stock(count: int) -> None:
    """Have `count` keys ready, already durable in the keyring, so that a write commits only once."""
    global _block_size
    with _stocking:
        if len(_unused) < count:
            _unused.extend(_new_block(max(count, _block_size)))
            _block_size = min(_block_size * 2, _LARGEST_BLOCK)


def _new_block(size: int) -> list[tuple[int, bytes]]:
    keys = [os.urandom(sealing.RECORD_KEY_SIZE) for _ in range(size)]
    return list(zip(issue(keys), keys, strict=True))


def issue(keys: Sequence[bytes | None]) -> range:
    """Store keys durably under fresh ids. None makes one that is destroyed already."""
    with reachable(), transactions.writing(KEYRING):
        ring = Keyring.objects.select_for_update().get()
        # The clock keeps ids fresh even in a keyring that was restored from a backup.
        first = max(ring.next_key_id, time.time_ns() // 1000)
        Keyring.objects.update(next_key_id=first + len(keys))
        wrapped = [
            (key_id, wrapper().seal(key, f"key/{key_id}") if key else b"")
            for key_id, key in enumerate(keys, first)
        ]
        sql.insert_values(_TABLE, ("id", "wrapped"), wrapped, KEYRING)
    return range(first, first + len(keys))


def draw() -> tuple[int, bytes]:
    while True:
        try:
            return _unused.popleft()
        except IndexError:
            stock(1)


def give_back(key_id: int, key: bytes) -> None:
    """Only for a key whose ciphertext never left this process."""
    _unused.appendleft((key_id, key))


def fetch(key_ids: Collection[int]) -> dict[int, bytes | None]:
    """The keys by id: None for a destroyed one, and no entry for one that the keyring never had."""
    if not key_ids:
        return {}
    condition, parameters = sql.among("id", key_ids, KEYRING)
    with reachable():
        found = sql.query(f"SELECT id, wrapped FROM {_TABLE} WHERE {condition}", parameters, KEYRING)
    try:
        return {
            key_id: wrapper().open(wrapped, f"key/{key_id}") if any(wrapped) else None
            for key_id, wrapped in found
        }
    except sealing.DoesNotOpen as error:
        raise Damaged(f"In the keyring, {error}.") from None


def destroy(key_ids: Collection[int]) -> None:
    """Overwrite keys where they lie. Call it inside a transaction on the keyring."""
    zeros = "zeroblob(length(wrapped))" if sql.is_sqlite(KEYRING) else "''::bytea"
    condition, parameters = sql.among("id", key_ids, KEYRING)
    sql.query(f"UPDATE {_TABLE} SET wrapped = {zeros} WHERE {condition}", parameters, KEYRING)
