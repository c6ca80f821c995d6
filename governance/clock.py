"""The one source of the time, so that the demo can have a past and tests a future."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

_fixed: ContextVar[datetime | None] = ContextVar("fixed_time", default=None)


def now() -> datetime:
    return _fixed.get() or datetime.fromtimestamp(time.time(), UTC)


class Reading(NamedTuple):
    """The time, between two looks at the clock that nobody sets. A thread may pause between any two."""

    uptime: float
    seconds: float
    uptime_after: float

    def set_back_since(self, earlier: "Reading") -> float:
        """By at least how many seconds."""
        return (self.uptime - earlier.uptime_after) - (self.seconds - earlier.seconds)


def reading() -> Reading:
    return Reading(time.monotonic(), time.time(), time.monotonic())


@contextmanager
def at(moment: datetime) -> Iterator[None]:
    previous = _fixed.set(moment)
    try:
        yield
    finally:
        _fixed.reset(previous)


@lru_cache(16)  # a batch stamps all its events and answers with one moment
def rfc3339(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
