"""Where in the ledger a source's or a period's events lie, summed up behind the write path.

Bisection by time would miss events: a loaded export keeps its earlier times, and hosts' clocks differ.
"""

from collections.abc import Collection, Iterator
from datetime import datetime
from operator import attrgetter

from django.db.models import Max, Min

from governance.models import Event, EventSpan, LedgerHead
from governance.storage import ledger, transactions

BLOCK = 1024
_PER_QUERY = 64
Range = tuple[int, int]  # of `seq`, both ends included


def summed_up(tenant_id: int) -> int:
    """The number of events that the spans cover."""
    whole = EventSpan.objects.filter(tenant_id=tenant_id, source="").order_by("-block")
    return whole.values_list("last", flat=True).first() or 0


def of_block(tenant_id: int, block: int) -> list[EventSpan]:
    first, last = block * BLOCK + 1, (block + 1) * BLOCK
    events = Event.objects.filter(id__range=[ledger.event_id(tenant_id, seq) for seq in (first, last)])
    ends = {"first": Min("seq"), "last": Max("seq"), "earliest": Min("at"), "latest": Max("at")}
    each = events.exclude(source="").values("source", "type").annotate(**ends)
    return [EventSpan(tenant_id=tenant_id, block=block, **row) for row in (events.aggregate(**ends), *each)]


def extend(tenant_id: int, most_blocks: int) -> None:
    """Several hosts may do so at once."""
    done = summed_up(tenant_id) // BLOCK
    complete = LedgerHead.objects.get(tenant_id=tenant_id).size // BLOCK
    for block in range(done, min(complete, done + most_blocks)):
        rows = of_block(tenant_id, block)
        with transactions.writing():
            EventSpan.objects.bulk_create(rows, ignore_conflicts=True)


def wrong_blocks(tenant_id: int) -> Iterator[int]:
    """Those whose spans are not what their events sum up to."""
    columns = ("source", "type", "first", "last", "earliest", "latest")
    stored = EventSpan.objects.filter(tenant_id=tenant_id)
    sources = list(stored.values_list("source", flat=True).distinct())  # lets the key find a block's rows
    for block in range(summed_up(tenant_id) // BLOCK):
        due = set(map(attrgetter(*columns), of_block(tenant_id, block)))
        if due != set(stored.filter(source__in=sources, block=block).values_list(*columns)):
            yield block


def mend(tenant_id: int) -> None:
    for block in wrong_blocks(tenant_id):
        rows = of_block(tenant_id, block)
        with transactions.writing():
            EventSpan.objects.filter(tenant_id=tenant_id, block=block).delete()
            EventSpan.objects.bulk_create(rows, ignore_conflicts=True)


def holding(
    tenant_id: int,
    within: Range,
    *,
    source: str | None,
    types: Collection[str],
    since: datetime | None,
    until: datetime | None,
    newest_first: bool,
) -> Iterator[Range]:
    """The parts of `within` where such events may be, in order. What is not summed up yet always is one."""
    (low, high), covered = within, summed_up(tenant_id)
    conditions = {"type__in": source and types, "latest__gte": since, "earliest__lt": until}
    blocks = (
        EventSpan.objects.filter(tenant_id=tenant_id, source=source or "")
        .filter(**{name: value for name, value in conditions.items() if value})
        .values_list("block")
        .annotate(Min("first"), Max("last"))
        .order_by("-block" if newest_first else "block")
    )
    tail = [(max(low, covered + 1), high)] if high > covered else []
    if newest_first:
        yield from tail
    start, end = (low - 1) // BLOCK, (min(high, covered) - 1) // BLOCK
    while found := list(blocks.filter(block__range=(start, end))[:_PER_QUERY]):
        joined = [(max(first, low), min(last, high)) for first, last in _joined(sorted(found))]
        yield from reversed(joined) if newest_first else joined
        if len(found) < _PER_QUERY:
            break
        start, end = (start, found[-1][0] - 1) if newest_first else (found[-1][0] + 1, end)
    if not newest_first:
        yield from tail


def _joined(blocks: list[tuple[int, int, int]]) -> list[Range]:
    """Neighbours are read as one, to save queries."""
    ranges: list[Range] = []
    previous = None
    for block, first, last in blocks:
        ranges.append((ranges.pop()[0] if previous == block - 1 else first, last))
        previous = block
    return ranges
