"""memgovern, in this process, on a file with SQLite's default of a sync for each commit."""

import sqlite3
import time

from memgovern import MemoryStore

from tests.benchmarks.speed import corpus, measure


def figures(folder, size):
    """Writes a second, and the seconds that a query takes, with `size` memories preloaded."""
    file, now = str(folder / f"peer{size}.db"), time.time()
    MemoryStore(file).close()
    with sqlite3.connect(file) as database:
        database.executemany(
            f"INSERT INTO memories (key, text, created_at, updated_at) VALUES (:key, :text, {now}, {now})",
            map(corpus.memory, range(size)),
        )
    store = MemoryStore(file, burst_limit=10**9)
    writes = [corpus.memory(size + number) for number in range(200)]
    store.write(**writes.pop())
    start = time.perf_counter()
    for write in writes:
        store.write(**write)
    rate = len(writes) / (time.perf_counter() - start)
    seconds = measure.median_seconds(store.query, map(corpus.question, range(0, size, size // 9)))
    store.close()
    return rate, seconds
