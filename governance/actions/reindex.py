"""Building the index anew from the sealed records."""

from collections.abc import Callable

from governance.models import SEALED_MODELS, Installation, LedgerHead, Tenant
from governance.queries import paging
from governance.storage import index, records, spans, terms, transactions


def rebuild_index(progress: Callable[[int], object] = lambda count: None) -> None:
    """Derived data, so it leaves no event. Cut short, it starts over at the next start."""
    with transactions.writing():
        Installation.objects.update(index_version="")
    for tenant in Tenant.objects.order_by("id"):
        for model in SEALED_MODELS.values():
            for chunk in paging.chunks(model._default_manager.filter(tenant=tenant).only("id"), 2000):
                ids = [row.id for row in chunk]
                with transactions.writing():
                    LedgerHead.objects.select_for_update().get(tenant=tenant)
                    rows = records.unseal(model._default_manager.filter(id__in=ids))
                    index.remove(ids)
                    index.add((row, terms.of(row)) for row in rows if not row.is_erased)
                progress(len(ids))
        spans.mend(tenant.id)
    with transactions.writing():
        Installation.objects.update(index_version=terms.VERSION)
