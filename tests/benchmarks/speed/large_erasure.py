"""Erasing: another tenant's writes beside a large one, and its cost with the keyring on PostgreSQL."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.benchmarks.speed import measure
from tests.support.postgres import Postgres

_API = "/api/v1"


def beside_other_tenants(folder, serving, row, size=20_000):
    with serving(folder / "large-erasure") as store:
        for start in range(0, size, 1000):
            lockers = [
                {"text": f"Locker {n} is taken.", "key": f"locker/{n}", "scope": "gym"}
                for n in range(start, start + 1000)
            ]
            store.agent.call(f"{_API}/memories/batch", {"writes": lockers})
        store.site.run("tenant", "create", "other")
        write = partial(store.connect("crm", "--tenant", "other").call, f"{_API}/memories", expect=201)
        start, waits = time.perf_counter(), []
        with ThreadPoolExecutor(1) as pool:
            erasing = pool.submit(
                store.admin.call, f"{_API}/erasures", {"whole_scope": True, "scope": "gym"}, 201
            )
            while not erasing.done():
                gate = {"text": "It is shut.", "key": f"gate/{len(waits)}"}
                waits.append(measure.median_seconds(write, [gate]))
                time.sleep(0.05)
            erasing.result()
        took, longest = time.perf_counter() - start, max(waits)
        what = f"another tenant's slowest write beside erasing {size:,} memories"
        row(what, f"{longest:.2f} s", f"the erasure {took:.1f} s", longest / took)


def keys_on_postgresql(folder, serving, row, size=10_000):
    """The keys' partitions are rewritten. Each person's memories are spread over the whole store."""
    with Postgres() as postgres:
        keyrings = [{"MEMDOCKET_KEYRING_URL": postgres.new_database()} for _ in range(2)]
        with (
            serving(folder / "few-keys", **keyrings[0]) as lesser,
            serving(folder / "many-keys", **keyrings[1]) as greater,
        ):
            timings = []
            for store, total in ((lesser, size), (greater, 10 * size)):
                for part in range(1, 11):
                    store.grow_to(total * part // 10)
                    theirs = [
                        {"text": f"Visit {part} is booked.", "key": f"visit/{part}", "scope": f"guest{n}"}
                        for n in range(50)
                    ]
                    # From another source: once one uses scopes, its unscoped writes are not admitted.
                    store.rival.call(f"{_API}/memories/batch", {"writes": theirs})
                store.site.run("verify")  # opening the installation divides the keys, as the worker does
                timings.append(partial(_erase_next, store, iter(range(50))))
            then, now = (1000 * seconds for seconds in measure.in_turns(*timings))
    what = f"erase ten scattered memories, keyring on PostgreSQL, {10 * size:,}"
    row(what, f"{now:.0f} ms", f"{then:.0f} ms at {size:,}", now / then)


def _erase_next(store, guests):
    target = {"whole_scope": True, "scope": f"guest{next(guests)}"}
    return measure.median_seconds(partial(store.admin.call, f"{_API}/erasures", expect=201), [target])
