"""The signs of recently used scopes, in this process's memory, for the judge and for recall.

Signs give a text away, so what is kept follows the ledger: before each use, and from a thread while idle.
"""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from django.db import connections

from governance import home
from governance.errors import Unavailable
from governance.queries import changes
from governance.queries.signs import NO_SIGNS, Signs
from governance.storage import vectors
from governance.storage.vectors import Array

SIZE = "MEMDOCKET_VECTOR_CACHE_MB"
LARGE = 100  # sentences; a smaller scope is read anew in a millisecond or two
FOLLOW_SECONDS, IDLE_SECONDS = 2.0, 3600.0
_MEGABYTES, _MOST_SCOPES = 64, 1024
_AT_ONCE, _RECHECKED = 2000, 256
_NONE = np.empty(0, np.int64)


class Key(NamedTuple):
    tenant_id: int
    label: str
    scope: int | None  # None for all, as people search


@dataclass(frozen=True)
class Scope:
    """Its active memories, by audience, at a position of the ledger. Never changed in place."""

    position: int
    signs: Mapping[str, Signs] = field(default_factory=dict)
    lacking: Mapping[str, Array] = field(default_factory=dict)  # those without a vector, oldest first
    unread: Array = field(default_factory=lambda: _NONE)  # changed, and to be read before the next use

    @cached_property
    def size(self) -> int:
        """In bytes."""
        ids = sum(each.nbytes for each in (self.unread, *self.lacking.values()))
        return ids + sum(each.size for each in self.signs.values())

    @property
    def count(self) -> int:
        return sum(map(len, self.signs.values())) + sum(map(len, self.lacking.values()))

    def forgetting(self, changed: Collection[int], position: int) -> "Scope":
        if not changed:
            return replace(self, position=position)
        return Scope(
            position,
            {audience: each.without(changed) for audience, each in self.signs.items()},
            {audience: each[~np.isin(each, list(changed))] for audience, each in self.lacking.items()},
            np.union1d(self.unread, list(changed)),
        )


_kept: dict[Key, tuple[Scope, float]] = {}  # with its last use; the least recent first
_guard = threading.Lock()
_reading = [threading.Lock() for _ in range(64)]  # so that many requests do not all open one scope
_following = threading.Event()
os.register_at_fork(after_in_child=_following.clear)  # threads do not survive one
os.register_at_fork(after_in_child=_kept.clear)


def of(key: Key, position: int) -> Scope:
    """At that position or later. Never under the lock: it would keep what may yet be rolled back."""
    with _reading[hash(key) % len(_reading)]:
        found, _ = _kept.get(key, (None, 0))
        if found and found.position > position:
            position = changes.position(key.tenant_id)  # another thread was quicker, or a restore rewound it
        if not found or found.position > position:
            found = Scope(position, unread=np.array(vectors.active(key.tenant_id, key.scope), np.int64))
        elif found.position < position:
            found = found.forgetting(_within(changes.since(key.tenant_id, found.position), key), position)
        found = _completed(found, key.label)
        _keep(key, found)
    return found


def _within(changed: Mapping[int, int], key: Key) -> list[int]:
    return [record for record, scope in changed.items() if key.scope in (None, scope)]


def _completed(scope: Scope, label: str) -> Scope:
    """Making a vector leaves no event. They are made oldest first, so the oldest tell if any have been."""
    if not (len(scope.unread) or scope.lacking):
        return scope
    signs = defaultdict(list, {audience: [each] for audience, each in scope.signs.items()})
    lacking: defaultdict[str, list[Array]] = defaultdict(list)

    def read(records: Array) -> bool:
        """Whether any of them is settled."""
        left = 0
        for audience, stored in vectors.by_audience(label, records.tolist()).items():
            signs[audience].append(Signs.of({record: each for record, each in stored.items() if each}))
            lacking[audience].append(np.array([e for e in stored if not stored[e]], np.int64))
            left += len(lacking[audience][-1])
        return left < len(records)

    for start in range(0, len(scope.unread), _AT_ONCE):
        read(scope.unread[start : start + _AT_ONCE])
    for audience, records in scope.lacking.items():
        for start in range(0, len(records), _RECHECKED):
            if not read(records[start : start + _RECHECKED]):
                lacking[audience].append(records[start + _RECHECKED :])
                break
    left = {audience: np.sort(np.concatenate(parts), kind="stable") for audience, parts in lacking.items()}
    return Scope(
        scope.position,
        {
            audience: each
            for audience, parts in signs.items()
            if (each := Signs.joined(parts)) is not NO_SIGNS
        },
        {audience: each for audience, each in left.items() if len(each)},
    )


@cache
def most_bytes() -> int:
    value = (home.setting(SIZE) or str(_MEGABYTES)).strip()
    if not value.isdecimal():
        raise Unavailable(f"{SIZE} must be a whole number, not {value!r}.", code="semantic_unavailable")
    return int(value) * 1_000_000


def _keep(key: Key, scope: Scope) -> None:
    with _guard:
        before, _ = _kept.pop(key, (None, 0))
        if scope.count < LARGE or scope.size > most_bytes():
            return
        _kept[key] = scope, time.monotonic()
        if scope is not before:
            _trim()
        if not _following.is_set():
            _following.set()
            threading.Thread(target=_follow_while_any, name="sign cache", daemon=True).start()


def _trim() -> None:
    size = sum(scope.size for scope, _ in _kept.values())
    while size > most_bytes() or len(_kept) > _MOST_SCOPES:
        size -= _kept.pop(next(iter(_kept)))[0].size


def follow() -> None:
    """Forget what has changed, on whatever host. This needs no key, and opens nothing."""
    with _guard:
        listed = list(_kept.items())
    position, since = cache(changes.position), cache(changes.since)
    for key, (scope, used_at) in listed:
        now = position(key.tenant_id)
        is_over = now < scope.position or time.monotonic() - used_at >= IDLE_SECONDS
        if now == scope.position and not is_over:
            continue
        later = None if is_over else scope.forgetting(_within(since(key.tenant_id, scope.position), key), now)
        with _guard:
            if key in _kept and _kept[key][0] is scope:  # else a request has just brought it up to date
                if later:
                    _kept[key] = later, _kept[key][1]
                else:
                    del _kept[key]
    with _guard:
        _trim()


def _follow_while_any() -> None:
    while True:
        time.sleep(FOLLOW_SECONDS)
        try:
            follow()
        except Exception:  # it cannot learn of an erasure, so it keeps nothing
            with _guard:
                _kept.clear()
        with _guard:
            if not _kept:
                _following.clear()
                break
    connections.close_all()
