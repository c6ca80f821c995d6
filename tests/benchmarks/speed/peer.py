"""memgovern, in this process, on a file with SQLite's default of a sync for each commit."""

import itertools
import sqlite3
import time

from memgovern import MemoryStore

from tests.benchmarks.speed import corpus, measure


class Peer:
    """Preloaded with `size` memories."""

    def __init__(self, folder, size):
        file, now = str(folder / f"peer{size}.db"), time.time()
        MemoryStore(file).close()
        with sqlite3.connect(file) as database:
            database.executemany(
                "INSERT INTO memories (key, text, created_at, updated_at) "
                f"VALUES (:key, :text, {now}, {now})",
                map(corpus.memory, range(size)),
            )
        self._store, self.size = MemoryStore(file, burst_limit=10**9), size
        self._memories = map(corpus.memory, itertools.count(size))
        self._store.write(**next(self._memories))

    def write_rate(self, count=100):
        writes = list(itertools.islice(self._memories, count))
        start = time.perf_counter()
        for write in writes:
            self._store.write(**write)
        return count / (time.perf_counter() - start)

    def query_seconds(self):
        questions = map(corpus.question, range(0, self.size, self.size // 3 + 1))
        return measure.median_seconds(self._store.query, questions)

    def close(self):
        self._store.close()
