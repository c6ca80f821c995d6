"""The signs of a place's active memories. A large place's stay in memory, and follow the ledger."""

import threading
import time
from typing import NamedTuple

from governance.actions.judging import embedding
from governance.actions.judging.signs import Signs
from governance.judges.base import ModelJudge
from governance.queries import changes
from governance.queries.changes import Place
from governance.storage import vectors

LARGE = 500  # sentences; a smaller place is read anew in a few milliseconds
IDLE_SECONDS = 60  # an unused place learns of no erasure, so it is dropped
_MOST_PLACES = 32


class _Kept(NamedTuple):
    signs: Signs
    position: int
    used_at: float


_kept: dict[tuple[int, str, Place], _Kept] = {}  # the least recently used first
_guard = threading.Lock()
_sweeper: threading.Thread | None = None


def signs(judge: ModelJudge, tenant_id: int, place: Place, deadline: float | None) -> Signs:
    """Never call it under the lock: it would keep what that transaction may yet roll back."""
    label, position = embedding.label(judge), changes.position(tenant_id)
    if kept := _kept.get(key := (tenant_id, label, place)):
        changed = changes.changed(tenant_id, kept.position, {place})
        found = kept.signs.without(changed) + _complete(judge, vectors.of(label, changed), deadline)
    else:
        found = _complete(judge, vectors.in_place(label, tenant_id, *place), deadline)
    with _guard:
        _kept.pop(key, None)
        if len(found) >= LARGE:
            _kept[key] = _Kept(found, position, time.monotonic())
            _start_sweeper()
        if len(_kept) > _MOST_PLACES:
            del _kept[next(iter(_kept))]
    return found


def _complete(judge: ModelJudge, stored: vectors.Stored, deadline: float | None) -> Signs:
    missing = [record for record, packed in stored.items() if not packed]
    whole = stored | embedding.fill_in(judge, missing, deadline)
    # Newest first: among equally near memories, those are opened.
    return Signs.of({record: packed for record in sorted(whole, reverse=True) if (packed := whole[record])})


def drop_idle() -> None:
    with _guard:
        for key in [key for key, each in _kept.items() if time.monotonic() - each.used_at >= IDLE_SECONDS]:
            del _kept[key]


def _start_sweeper() -> None:
    global _sweeper
    if not (_sweeper and _sweeper.is_alive()):  # a thread does not survive a fork
        _sweeper = threading.Thread(target=_sweep, daemon=True)
        _sweeper.start()


def _sweep() -> None:
    while True:
        time.sleep(5)
        drop_idle()
