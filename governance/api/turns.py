"""Large batches take turns. Each holds some 15 MB, and threads that share the GIL finish them no sooner."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

LARGE = 100  # writes
_at_once = threading.BoundedSemaphore(2)
# One place a tenant, so that a tenant whose lock is busy cannot keep the others waiting.
_of_tenant: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)


@contextmanager
def taken(tenant_id: int, writes: int) -> Iterator[None]:
    if writes <= LARGE:
        yield
        return
    with _of_tenant[tenant_id], _at_once:
        yield
