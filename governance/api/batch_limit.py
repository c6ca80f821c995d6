"""Large batches take turns. Each holds some 15 MB, and threads that share the GIL finish them no sooner."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from governance.errors import Unavailable

LARGE = 100  # writes
_at_once = threading.BoundedSemaphore(2)
# One place a tenant, so that a tenant whose lock is busy cannot keep the others waiting.
_of_tenant: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)


@contextmanager
def taken(tenant_id: int, writes: int, seconds: float) -> Iterator[float]:
    """Gives what is left of `seconds`. A batch that has no turn by then is told to come again."""
    deadline = time.monotonic() + seconds
    with ExitStack() as held:
        for lock in (_of_tenant[tenant_id], _at_once) if writes > LARGE else ():
            if not lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
                raise Unavailable("Other large batches are being judged. Send this one again.", code="busy")
            held.callback(lock.release)
        yield max(deadline - time.monotonic(), 0)
