"""Record keys: drawn ahead in blocks, fetched for one request, destroyed in place."""

import os
import threading
import time
from collections import deque
from collections.abc import Collection, Sequence

from django.db.backends.signals import connection_created
from django.db.models import F, Max
from django.dispatch import receiver

from governance.errors import Damaged, Unavailable
from governance.models import KEYRING, KeyBackup, Keyring, LedgerHead, RecordKey, StrandedKeys
from governance.proofs import sealing
from governance.storage import master_keys, sql, transactions
from governance.storage.master_keys import reachable as reachable

_FIRST_BLOCK, _LARGEST_BLOCK = 32, 4096
_TABLE = RecordKey._meta.db_table
_GIVEN_UP = b"\xff" * len(sealing.Sealer(bytes(32)).seal(bytes(sealing.RECORD_KEY_SIZE), ""))

_unused: deque[tuple[int, bytes]] = deque()
_stocking = threading.Lock()
_doubted = threading.Event()
_block_size = _FIRST_BLOCK
_stocked_under: master_keys.Keys | None = None
# A child that kept its parent's stock would seal two records under one key.
os.register_at_fork(after_in_child=_unused.clear)


@receiver(connection_created)
def _doubt_stock(**signal: object) -> None:
    """A restore or a failover may lie between two connections, and leave its keys stranded or unknown."""
    _doubted.set()


def wrapper() -> master_keys.Wrapper:
    return master_keys.Wrapper()


def require_current() -> None:
    """Refuse a keyring that is older than the database. What it sealed, the right one could not open."""
    newest = LedgerHead.objects.aggregate(Max("newest_key"))[
        "newest_key__max"
    ]  # first: its key came before it
    if newest and not has_issued(newest):
        raise older_than_the_data("keys")


def older_than_the_data(lacking: str) -> Unavailable:
    return Unavailable(
        f"The keyring is older than the data: it lacks {lacking}. Put the latest keyring back. "
        "If that is lost for good, use `memdocket restore --finish --accept-lost-keys`.",
        code="key_missing",
    )


def has_issued(key_id: int) -> bool:
    """Keys come in blocks, so a keyring that has only lost this one still has its neighbours."""
    near = RecordKey.objects.filter(id__range=(key_id - _FIRST_BLOCK, key_id + _FIRST_BLOCK))
    with reachable():
        return Keyring.objects.filter(next_key_id__gt=key_id).exists() and near.exists()


def stock(count: int) -> None:
    """Have `count` keys ready, already durable in the keyring, so that a write commits only once."""
    global _block_size, _stocked_under
    with _stocking:
        if _doubted.is_set():
            _check_stock()
        if _stocked_under is not (keys := master_keys.current()):
            _unused.clear()  # a copy of the keyring from before a rotation opens these with the old secret
            _stocked_under = keys
        if len(_unused) < count:
            _unused.extend(_new_block(max(count, _block_size)))
            _block_size = min(_block_size * 2, _LARGEST_BLOCK)


def _check_stock() -> None:
    if ids := [key_id for key_id, _ in _unused.copy()]:
        ends = fetch({min(ids), max(ids)})
        with reachable():
            stranded = StrandedKeys.objects.filter(below__gt=min(ids)).exists()
        if stranded or not (ends.get(min(ids)) and ends.get(max(ids))):
            _unused.clear()
    _doubted.clear()


def _new_block(size: int) -> list[tuple[int, bytes]]:
    keys = [os.urandom(sealing.RECORD_KEY_SIZE) for _ in range(size)]
    return list(zip(issue(keys), keys, strict=True))


def issue(keys: Sequence[bytes | None]) -> range:
    """Store keys durably under fresh ids. None makes one that is destroyed already."""
    require_current()
    with reachable(), transactions.writing(KEYRING):
        ring = Keyring.objects.select_for_update().get()
        # The clock keeps ids fresh even in a keyring that was restored from a backup.
        first = max(ring.next_key_id, time.time_ns() // 1000)
        Keyring.objects.update(next_key_id=first + len(keys))
        sealer = master_keys.follow().sealer  # a rotation waits for the lock above
        wrapped = [
            (key_id, sealer.seal(key, f"key/{key_id}") if key else b"")
            for key_id, key in enumerate(keys, first)
        ]
        sql.insert_values(_TABLE, ("id", "wrapped"), wrapped, KEYRING)
    return range(first, first + len(keys))


def draw() -> tuple[int, bytes]:
    if _doubted.is_set() or _stocked_under is not master_keys.current():
        stock(1)
    while True:
        try:
            return _unused.popleft()
        except IndexError:
            stock(1)


def give_back(key_id: int, key: bytes) -> None:
    """Only for a key whose ciphertext never left this process."""
    _unused.appendleft((key_id, key))


def fetch(key_ids: Collection[int]) -> dict[int, bytes | None]:
    """The keys by id: None for a destroyed one, and no entry for one that is lost or was given up."""
    if not key_ids:
        return {}
    keys = master_keys.current()
    condition, parameters = sql.among("id", key_ids, KEYRING)
    with reachable():
        found = sql.query(f"SELECT id, wrapped FROM {_TABLE} WHERE {condition}", parameters, KEYRING)
    try:
        return {
            key_id: keys.sealer.open(wrapped, f"key/{key_id}") if any(wrapped) else None
            for key_id, wrapped in found
            if wrapped != _GIVEN_UP
        }
    except sealing.DoesNotOpen as error:
        if master_keys.follow() is not keys:
            return fetch(key_ids)
        raise Damaged(f"In the keyring, {error}.") from None


def destroy(key_ids: Collection[int]) -> None:
    """Overwrite keys where they lie. Call it inside a transaction on the keyring."""
    zeros = "zeroblob(length(wrapped))" if sql.is_sqlite(KEYRING) else "''::bytea"
    condition, parameters = sql.among("id", key_ids, KEYRING)
    sql.query(f"UPDATE {_TABLE} SET wrapped = {zeros} WHERE {condition}", parameters, KEYRING)
    KeyBackup.objects.update(destructions=F("destructions") + 1)


def give_up(key_ids: Collection[int]) -> None:
    """As `destroy`, for keys whose records no erasure has seen: should one turn up, it reads as lost."""
    alive = [key_id for key_id, key in fetch(key_ids).items() if key]
    condition, parameters = sql.among("id", alive, KEYRING)
    sql.query(f"UPDATE {_TABLE} SET wrapped = %s WHERE {condition}", [_GIVEN_UP, *parameters], KEYRING)
    KeyBackup.objects.update(destructions=F("destructions") + 1)
