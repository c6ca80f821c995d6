"""How much of a token's rate limit has been handed out this minute, which is also its last use.

Counting never waits for a write.
"""

import fcntl
import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from governance import home
from governance.models import Token, TokenUse
from governance.storage import sql, transactions

_CLOCK_SKEW = timedelta(minutes=1)  # a minute further ahead was counted before the clock was set back
_RECORD = struct.Struct("<qq")


@dataclass(frozen=True)
class _Use:
    minute: datetime
    granted: int

    def at(self, minute: datetime) -> "_Use":
        return self if minute <= self.minute <= minute + _CLOCK_SKEW else _Use(minute, 0)

    def grant(self, wanted: int, limit: int) -> int:
        return max(min(wanted, limit - self.granted), 0)


def draw(token: Token, minute: datetime, wanted: int, limit: int) -> int:
    """As many of the `wanted` requests as the limit still allows."""
    return (_draw_from_file if sql.is_sqlite() else _draw_from_row)(token, minute, wanted, limit)


def last_uses(tokens: Sequence[Token]) -> dict[int, datetime]:
    """By token id, the last minute in which it drew."""
    if not sql.is_sqlite():
        return dict(TokenUse.objects.filter(token__in=tokens).values_list("token", "minute"))
    found = {}
    for token in tokens:
        file = home.folder() / "rates" / token.uid
        if file.exists() and len(record := file.read_bytes()) == _RECORD.size:
            found[token.id] = datetime.fromtimestamp(_RECORD.unpack(record)[0], UTC)
    return found


def _draw_from_file(token: Token, minute: datetime, wanted: int, limit: int) -> int:
    """SQLite has one writer in all, and also one host, whose processes can share a file."""
    folder = home.folder() / "rates"
    folder.mkdir(mode=0o700, exist_ok=True)
    descriptor = os.open(folder / token.uid, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        seconds, granted = _RECORD.unpack(os.pread(descriptor, _RECORD.size, 0).ljust(_RECORD.size, b"\0"))
        use = _Use(datetime.fromtimestamp(seconds, UTC), granted).at(minute)
        drawn = use.grant(wanted, limit)
        os.pwrite(descriptor, _RECORD.pack(int(use.minute.timestamp()), use.granted + drawn), 0)
    finally:
        os.close(descriptor)
    return drawn


def _draw_from_row(token: Token, minute: datetime, wanted: int, limit: int) -> int:
    with transactions.writing():
        defaults = {"tenant_id": token.tenant_id, "minute": minute, "granted": 0}
        row, _ = TokenUse.objects.select_for_update().get_or_create(token_id=token.id, defaults=defaults)
        use = _Use(row.minute, row.granted).at(minute)
        drawn = use.grant(wanted, limit)
        row.minute, row.granted = use.minute, use.granted + drawn
        row.save()
    return drawn
