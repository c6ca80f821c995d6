"""Sealing a user's authenticators, and the set of them as the ledger and the keyring know it."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from django.contrib.auth.models import User

from governance import home
from governance.errors import Damaged
from governance.models import Authenticator
from governance.proofs import sealing

NONE = "[]"


def _sealer() -> sealing.Sealer:
    return sealing.Sealer(home.derived_key("authenticators"))


def _place(row: Authenticator) -> str:
    return f"authenticator/{row.user.username}/{row.uid}/{row.kind}/{row.digest}"


def seal(row: Authenticator, secret: bytes) -> None:
    """Also for a row with no secret: nobody without the master secret can then make one, or move it."""
    row.sealed = _sealer().seal(secret, _place(row))


def unseal(row: Authenticator) -> bytes:
    try:
        return _sealer().open(bytes(row.sealed), _place(row))
    except sealing.DoesNotOpen:
        raise Damaged(f"An authenticator of {row.user.username} is not what was stored.") from None


def states(rows: Iterable[Authenticator]) -> dict[int, str]:
    """By user id, without the working state."""
    listed = defaultdict(list)
    for row in rows:
        sealed, added = base64.b64encode(row.sealed).decode(), row.created_at.astimezone(UTC).isoformat()
        listed[row.user_id].append([row.uid, row.kind, row.digest, sealed, added])
    return {user: json.dumps(sorted(each)) for user, each in listed.items()}


def state(user: User) -> str:
    return states(Authenticator.objects.filter(user=user)).get(user.pk, NONE)


def commitment(state: str) -> str | None:
    return None if state == NONE else sealing.sha256(state.encode()).hex()


def put_back(user: User, state: str) -> None:
    kept = {uid: rest for uid, *rest in json.loads(state)}
    user.authenticators.exclude(uid__in=kept).delete()
    for uid, (kind, digest, sealed, added) in kept.items():
        columns = {"kind": kind, "digest": digest, "sealed": base64.b64decode(sealed)}
        user.authenticators.update_or_create(
            uid=uid, defaults=columns | {"created_at": datetime.fromisoformat(added)}
        )
