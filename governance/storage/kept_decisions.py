"""Keeping legal holds, their releases and lifts beside the keys, out of a restore's reach.

Text is kept only as its row's own ciphertext, so destroying that row's key destroys this copy too.
"""

import base64
from collections.abc import Collection
from typing import Any

from django.db.models import F

from governance.models import KEYRING, EventType, KeptDecision, KeyBackup, SealedRow, Tenant
from governance.storage import key_partitions, keyring, records, transactions
from governance.storage.records import RowT

Packed = dict[str, Any]


def keep(tenant: Tenant, kind: str, uid: str, details: Packed, destroy: Collection[int] = ()) -> None:
    """Call it under the tenant's lock, before the commit. After a crash, the next start replays it."""
    with keyring.reachable(), transactions.writing(KEYRING):
        KeptDecision.objects.update_or_create(
            tenant_uid=tenant.uid, type=kind, uid=uid, defaults={"details": details}
        )
        if destroy:
            keyring.destroy(destroy)
        # The keyring's backup needs the keys of this text, so it is copied anew, as after a destruction.
        KeyBackup.objects.update(destructions=F("destructions") + 1)


def needed_keys() -> set[int]:
    """Those that open the kept names and reasons."""
    with keyring.reachable():
        kept = list(KeptDecision.objects.values_list("details", flat=True))
    return {row["key"] for details in kept for name in ("hold", "note") if (row := details.get(name))}


def released_keys() -> set[int]:
    kept = KeptDecision.objects.filter(type=EventType.HOLD_RELEASED)
    with keyring.reachable():
        return {details["key"] for details in kept.values_list("details", flat=True)}


def clear_released_keys() -> None:
    """Out of PostgreSQL's files, once each. A release tries it, and no certificate is issued without it."""
    with keyring.reachable():
        for kept in KeptDecision.objects.filter(type=EventType.HOLD_RELEASED).exclude(
            details__has_key="cleared"
        ):
            key_partitions.rewrite([kept.details["key"]])
            with transactions.writing(KEYRING):
                KeptDecision.objects.filter(id=kept.id).update(details=kept.details | {"cleared": True})


def packed(row: SealedRow | None) -> Packed | None:
    if row is None or row.sealed is None:
        return None
    return {"uid": row.uid, "key": row.key_id, "sealed": base64.b64encode(row.sealed).decode()}


def unpacked(row: RowT, kept: Packed) -> RowT:
    """Give a new row its earlier id, key and text. It comes back erased if that key is gone."""
    row.uid, row.key_id = kept["uid"], kept["key"]
    if keyring.fetch([row.key_id]).get(row.key_id):
        row.sealed = base64.b64decode(kept["sealed"])
    return records.unseal([row], with_commitments=True)[0]
