"""The rate limit per token, across processes and hosts.

A process draws requests from the token's minute a parcel at a time, so most requests cost no write.
"""

import threading
from datetime import datetime

from django.db import OperationalError

from governance import clock
from governance.errors import Throttled
from governance.models import Token
from governance.queries.actors import Actor
from governance.storage import rates

_PARCELS = 60
_SPENT = -1
_NO_LIMIT = 2**31 - 1

# By token and limit: the minute, and this process's requests left in it.
_left: dict[tuple[int, int], tuple[datetime, int]] = {}
_counting = threading.Lock()


def count_request(*, actor: Actor) -> None:
    # With no limit a process still draws once a minute, which records the token's last use.
    limit, token, now = actor.settings.rate_limit or _NO_LIMIT, actor.token, clock.now()
    if token is None:
        return
    minute = now.replace(second=0, microsecond=0)
    with _counting:
        counted, left = _left.get((token.id, limit), (minute, 0))
        left = left if counted == minute else 0
        if left > 0:
            _left[token.id, limit] = minute, left - 1
            return
    drawn = 0 if left == _SPENT else _draw(token, minute, limit)
    with _counting:
        counted, left = _left.get((token.id, limit), (minute, 0))
        left = max(left, 0) if counted == minute else 0
        _left[token.id, limit] = minute, (left + drawn - 1 if left + drawn else _SPENT)
    if not left + drawn:
        raise Throttled(
            f"This token is over its limit of {limit} requests a minute.", retry_after=60 - now.second
        )


def _draw(token: Token, minute: datetime, limit: int) -> int:
    parcel = max(limit // _PARCELS, 1)
    try:
        if limit == _NO_LIMIT:
            rates.draw(token, minute, 0, limit)
            return parcel
        return rates.draw(token, minute, parcel, limit)
    except (OperationalError, OSError):  # with the disk full, reads go on unmetered rather than fail
        return parcel
