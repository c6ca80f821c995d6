"""The form of a narrowed token: `mdk_`, its sealed bounds in base64, a dot, and its parent's id.

Nothing of it is stored. Its key comes from the root key and its parent's hash together, so neither a
copy of the database nor that key alone can make one.
"""

import base64
import json
import re
from datetime import UTC, datetime
from typing import NamedTuple

from governance.models import Token
from governance.proofs.sealing import Sealer
from governance.storage import tenants

_FORM = re.compile(r"mdk_([A-Za-z0-9_-]{1,8192})\.([0-9a-f]{16})")
_PLACE = "narrowed token"


class Bounds(NamedTuple):
    scope: str
    issued_at: datetime
    expires_at: datetime
    clock_lost: float  # the tenant's, when it was issued


def seal(parent: Token, bounds: Bounds) -> str:
    fields = [bounds.scope, bounds.issued_at.timestamp(), bounds.expires_at.timestamp(), bounds.clock_lost]
    sealed = _sealer(parent).seal(json.dumps(fields, ensure_ascii=False).encode(), _PLACE)
    return f"mdk_{_encoded(sealed)}.{parent.uid}"


def parent_uid(secret: str) -> str | None:
    """None if it is no narrowed token."""
    found = _FORM.fullmatch(secret)
    return found[2] if found else None


def bounds_of(secret: str, parent: Token) -> Bounds | None:
    """None unless `seal` made exactly this, for this parent."""
    encoded = secret.removeprefix("mdk_").partition(".")[0]
    try:
        sealed = base64.urlsafe_b64decode(encoded + "==")
        scope, issued, expires, clock_lost = json.loads(_sealer(parent).open(sealed, _PLACE))
    except ValueError:
        return None
    if _encoded(sealed) != encoded:  # base64 ignores the spare bits of its last character
        return None
    return Bounds(
        scope, datetime.fromtimestamp(issued, UTC), datetime.fromtimestamp(expires, UTC), clock_lost
    )


def _encoded(sealed: bytes) -> str:
    return base64.urlsafe_b64encode(sealed).decode().rstrip("=")


def _sealer(parent: Token) -> Sealer:
    return Sealer(tenants.hasher("narrowing", parent.tenant_id).digest(parent.digest.encode()))
