"""Vectors for memories that have none: after an upgrade, a restore, a redaction or a change of model.

Each commit stands, so work that is cut short goes on from there. A write fills in its own scope's anyway.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from governance import judges
from governance.actions.judging import embedding
from governance.errors import Damaged
from governance.judges.base import ModelJudge
from governance.models import LedgerHead
from governance.models.base import row_range
from governance.queries import changes
from governance.storage import vectors

_IDS_AT_A_TIME = 2000


@dataclass
class _Walk:
    """Once through the ids, and then along the ledger: a memory that was passed may lose its vector."""

    after: int
    last: int
    position: int
    due: list[int] = field(default_factory=list)


_walks: dict[tuple[int, str], _Walk] = {}  # by tenant and label


def count(tenant_id: int) -> int:
    judge = judges.models()
    return vectors.count_lacking(vectors.label(judge), *row_range(tenant_id)) if judge else 0


def work_off(tenant_id: int, seconds: float | None = None, progress: Callable[[int], object] = int) -> int:
    """For how many memories it made vectors."""
    if not (judge := judges.models(urgent=False)):
        return 0
    started, label, total = time.monotonic(), vectors.label(judge), 0
    head, (first, _) = LedgerHead.objects.get(tenant_id=tenant_id), row_range(tenant_id)
    walk = _walks.get((tenant_id, label))
    if not walk or walk.position > head.size:
        walk = _walks[tenant_id, label] = _Walk(first, first + head.rows, head.size)
    while not seconds or time.monotonic() - started < seconds:
        if some := walk.due[: embedding.PER_COMMIT]:
            made = _fill_in(judge, vectors.lacking_among(label, some))  # another process may be quicker
            del walk.due[: len(some)]
            total += made
            progress(made)
        elif walk.after < walk.last:
            through = min(walk.after + _IDS_AT_A_TIME, walk.last)
            walk.due, walk.after = vectors.lacking_among(label, range(walk.after + 1, through + 1)), through
        else:
            position = changes.position(tenant_id)
            changed = changes.since(tenant_id, walk.position) if position > walk.position else {}
            walk.due, walk.position = vectors.lacking_among(label, changed), max(position, walk.position)
            if not walk.due:
                break
    return total


def _fill_in(judge: ModelJudge, records: Sequence[int]) -> int:
    """How many were made. A damaged record holds up no other, and `verify` names it."""
    try:
        return len(embedding.fill_in(judge, records))
    except Damaged:
        return sum(_fill_in(judge, [record]) for record in records) if len(records) > 1 else 0
