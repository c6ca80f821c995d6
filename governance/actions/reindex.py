"""Building the index anew from the sealed records."""

from collections.abc import Callable

from governance.errors import Damaged
from governance.models import SEALED_MODELS, Installation, LedgerHead, SealedRow, Tenant
from governance.queries import paging
from governance.storage import index, records, spans, terms, transactions


def rebuild_index(progress: Callable[[int], object] = lambda count: None) -> None:
    """Derived data, so it leaves no event. Cut short, it starts over at the next start."""
    with transactions.writing():
        Installation.objects.update(index_version="")
    for tenant in Tenant.objects.order_by("id"):
        rebuild_tenant(tenant, progress)
    with transactions.writing():
        Installation.objects.update(index_version=terms.VERSION)


def rebuild_tenant(tenant: Tenant, progress: Callable[[int], object] = lambda count: None) -> None:
    for model in SEALED_MODELS.values():
        for chunk in paging.chunks(model._default_manager.filter(tenant=tenant).only("id"), 2000):
            ids = [row.id for row in chunk]
            with transactions.writing():
                LedgerHead.objects.select_for_update().get(tenant=tenant)
                rows = _those_that_open(list(model._default_manager.filter(id__in=ids)))
                index.remove([row.id for row in rows])
                index.add((row, terms.of(row)) for row in rows if not row.is_erased)
            progress(len(ids))
    spans.mend(tenant.id)


def _those_that_open(rows: list[SealedRow]) -> list[SealedRow]:
    """A damaged record must not stop the start. It keeps its postings, and `verify` names it."""
    try:
        return records.unseal(rows)
    except Damaged:
        half = len(rows) // 2
        return _those_that_open(rows[:half]) + _those_that_open(rows[half:]) if half else []
