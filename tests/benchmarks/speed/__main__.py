"""`make bench`: each figure beside what it is compared with, from one run, as Markdown."""

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.speed import corpus, measure, peer
from tests.benchmarks.speed.store import Store
from tests.support.installation import Installation
from tests.support.ports import free_port
from tests.support.postgres import Postgres
from tests.support.waiting import wait_until

OPEN_REVIEWS = 10_000


def row(what, ours, theirs, ratio):
    print(f"| {what} | {ours} | {theirs} | {ratio:.2f}× |", flush=True)


@contextlib.contextmanager
def serving(home, *options, **environment):
    site = Installation(home, **environment)
    try:
        yield Store(site.start(*options))
    finally:
        site.kill()


def bare_rate(folder):
    port = free_port()
    command = [sys.executable, "-m", "tests.benchmarks.speed.bare", folder / "bare.db", str(port)]

    def send(connection, write):
        return connection.call("/", write, 201)

    def is_up():
        with contextlib.suppress(OSError):
            return send(measure.Connection(port, {}), corpus.memory(0))

    with subprocess.Popen(command) as server:
        try:
            wait_until(is_up)
            connections = [measure.Connection(port, {}) for _ in range(8)]
            return measure.per_second(send, connections, list(map(corpus.memory, range(4000))))
        finally:
            server.terminate()


def against_the_peer(store, folder, size):
    store.grow_to(size)
    their_rate, their_query = peer.figures(folder, size)
    rate, query = store.write_rate([store.agent]), store.recall_seconds()
    row(
        f"single writes, one client, {size:,} memories",
        f"{rate:.0f}/s",
        f"memgovern {their_rate:.0f}/s",
        rate / their_rate,
    )
    row(
        f"recall, {size:,}",
        f"{query * 1000:.1f} ms",
        f"memgovern {their_query * 1000:.0f} ms",
        their_query / query,
    )
    return their_rate


def small(store, folder):
    their_rate = against_the_peer(store, folder, 10_000)
    rate = store.batch_rate()
    row("batch writes, 10,000", f"{rate:.0f}/s", f"memgovern {their_rate:.0f}/s", rate / their_rate)
    rate, bare = store.write_rate([store.agent.another() for _ in range(8)], 3000), bare_rate(folder)
    row("single writes, eight clients", f"{rate:.0f}/s", f"bare view {bare:.0f}/s", rate / bare)


def command_memory(store, folder):
    """Peak megabytes of the commands that walk the whole store."""
    file, other = folder / f"{store.size}.jsonl", Installation(folder / f"loaded{store.size}")
    return {
        "export": measure.peak_megabytes_of(store.site, "export", file),
        "import": measure.peak_megabytes_of(other, "import", file),
        "verify": measure.peak_megabytes_of(store.site, "verify"),
    }


def speed(folder):
    with serving(folder / "speed") as store:
        small(store, folder)
        against_the_peer(store, folder, 100_000)


def scale(folder, largest):
    """Two stores, measured in turns, so that a change in the machine's mood meets both."""
    with serving(folder / "speed") as lesser, serving(folder / "large") as greater:
        for store, size in ((lesser, 100_000), (greater, largest)):
            store.grow_to(size)
            store.open_reviews(OPEN_REVIEWS)
        for (what, before), after in zip(lesser.timings().items(), greater.timings().values(), strict=True):
            rounds = [(before(), after()) for _ in range(5)]
            then, now = (1000 * statistics.median(each) for each in zip(*rounds, strict=True))
            row(f"{what}, {largest:,}", f"{now:.1f} ms", f"{then:.1f} ms at 100,000", now / then)
        peak = measure.peak_megabytes_of_children(greater.site.process.pid)
        row("peak RAM of a worker", f"{peak:.0f} MB", "limit 250 MB", peak / 250)


def memory(folder):
    with serving(folder / "ram") as store:
        store.grow_to(10_000)
        before = command_memory(store, folder)
        store.grow_to(60_000)
        for what, peak in command_memory(store, folder).items():
            row(
                f"peak RAM of {what}, 60,000",
                f"{peak:.0f} MB",
                f"{before[what]:.0f} MB at 10,000",
                peak / before[what],
            )


def tenants(folder):
    with (
        Postgres() as postgres,
        serving(folder / "pg", "--workers", "2", DATABASE_URL=postgres.new_database()) as store,
    ):
        for number in range(8):
            store.site.run("tenant", "create", f"t{number}")
        agents = [store.connect("crm", "--tenant", f"t{number}") for number in range(8)]
        rates = {n: store.write_rate([agents[c % n].another() for c in range(8)], 2000) for n in (1, 2, 8)}
        for count in (2, 8):
            what = f"PostgreSQL, two workers, eight clients in {count} tenants"
            row(what, f"{rates[count]:.0f}/s", f"{rates[1]:.0f}/s in one", rates[count] / rates[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=1_000_000, help="memories in the largest store")
    parser.add_argument("--only", nargs="+", choices=["speed", "scale", "memory", "tenants"])
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps the stores, so that `scale` loads them once"
    )
    options = parser.parse_args()
    parts = {
        "speed": speed,
        "scale": partial(scale, largest=options.largest),
        "memory": memory,
        "tenants": tenants,
    }
    print("| | Memdocket | compared with | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="memdocket-bench-") as scratch:
        for part in options.only or parts:
            parts[part](options.keep.resolve() if options.keep and part == "scale" else Path(scratch))


if __name__ == "__main__":
    main()
