"""Vectors for memories that came without: before an upgrade, from a backup or export, or on rules alone.

A write fills in its own scope's anyway. This does it ahead, so that the write need not wait.
"""

import time
from collections.abc import Callable

from governance import judges
from governance.actions.judging import embedding
from governance.models import LedgerHead
from governance.models.base import row_range
from governance.storage import vectors

_IDS_AT_A_TIME = 256
_done_through: dict[int, int] = {}  # by tenant, a row id


def work_off(tenant_id: int, seconds: float | None = None, progress: Callable[[int], object] = int) -> None:
    if not (judge := judges.models(urgent=False)):
        return
    started, (first, _) = time.monotonic(), row_range(tenant_id)
    last = first + LedgerHead.objects.get(tenant_id=tenant_id).rows
    while (after := _done_through.get(tenant_id, first)) < last:
        if seconds and time.monotonic() - started > seconds:
            return
        through = min(after + _IDS_AT_A_TIME, last)
        progress(len(embedding.fill_in(judge, vectors.lacking(embedding.label(judge), after, through))))
        _done_through[tenant_id] = through
