"""Moving the keyring's keys under another master secret."""

from django.db.models import F

from governance.models import KEYRING, KeptKeys, KeyBackup, Keyring, RecordKey, SigningKey
from governance.storage import key_partitions, keyring, sql, transactions
from governance.storage.master_keys import Keys

_TABLE = RecordKey._meta.db_table
_CHUNK = 2000


def lock_keys() -> None:
    """Until the transaction ends. A key destroyed between being read and rewritten would come back."""
    if not sql.is_sqlite(KEYRING):
        tables = ", ".join(model._meta.db_table for model in (Keyring, RecordKey, SigningKey))
        sql.query(f"LOCK TABLE {tables} IN EXCLUSIVE MODE", alias=KEYRING)


def rewrap(keys: Keys) -> int:
    """Call it inside a transaction on the keyring, after `lock_keys`. Returns the number of record keys."""
    count, last = 0, -1
    chunk_after = f"SELECT id, wrapped FROM {_TABLE} WHERE id > %s ORDER BY id LIMIT {_CHUNK}"
    while chunk := sql.query(chunk_after, [last], KEYRING):
        changed = [
            (new, key_id)
            for key_id, old in chunk
            if (new := keys.resealed(bytes(old), f"key/{key_id}")) != old
        ]
        sql.execute_many(f"UPDATE {_TABLE} SET wrapped = %s WHERE id = %s", changed, KEYRING)
        count, last = count + len(changed), chunk[-1][0]
    for key in SigningKey.objects.all():
        key.wrapped = keys.resealed(bytes(key.wrapped), f"signing/{key.public_key}")
        key.save()
    KeptKeys.objects.update(sealed=keys.sealed)
    Keyring.objects.update(secret_check=keys.secret.check)
    outdate_backup()
    return count


def clear_old_copies() -> None:
    """Take keys under an earlier secret out of the files, as an erasure does. Raises if they are in use."""
    if not sql.is_sqlite(KEYRING):
        with keyring.reachable():
            one_of_each = sql.query(f"SELECT min(id) FROM {_TABLE} GROUP BY tableoid", alias=KEYRING)
        key_partitions.rewrite([key_id for (key_id,) in one_of_each])
    transactions.clear_journals()


def outdate_backup() -> None:
    KeyBackup.objects.update(destructions=F("destructions") + 1)
