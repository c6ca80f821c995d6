"""Keys that a restore left without their records. Only later backups hold those, which no search sees."""

from itertools import islice

from governance.models import KEYRING, SEALED_MODELS, Keyring, RecordKey, StrandedKeys
from governance.storage import key_partitions, keyring, transactions

_CHUNK = 2000


def note() -> None:
    """At a restore. Nothing is destroyed yet, so that a restore of the wrong backup can be put right."""
    with keyring.reachable(), transactions.writing(KEYRING):
        StrandedKeys.objects.update_or_create(id=1, defaults={"below": Keyring.objects.get().next_key_id})


def destroy(own_key: int) -> None:
    """For the erasure with this key. Nobody can tell whom the records are about, so all their keys go."""
    with keyring.reachable():
        stranded = StrandedKeys.objects.first()
    if stranded is None or own_key < stranded.below:  # an erasure from before the restore saw those records
        return
    # New records get higher ids, so the keys in use below this one can only become fewer.
    in_use: set[int] = set()
    for model in SEALED_MODELS.values():
        rows = model._default_manager.filter(key_id__lt=stranded.below)
        in_use.update(rows.values_list("key_id", flat=True).iterator(_CHUNK))
    with keyring.reachable():
        older = RecordKey.objects.filter(id__lt=stranded.below).values_list("id", flat=True)
        doomed = [key for key in older.iterator(_CHUNK) if key not in in_use]
        unused = iter(doomed)
        while chunk := list(islice(unused, _CHUNK)):
            with transactions.writing(KEYRING):
                keyring.give_up(chunk)
        key_partitions.rewrite(doomed)
        with transactions.writing(KEYRING):
            StrandedKeys.objects.filter(below=stranded.below).delete()
