"""`make bench`: each figure beside what it is compared with, from one run, as Markdown."""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from governance import limits
from tests.benchmarks.speed import (
    corpus,
    erasure,
    filtering,
    large_erasure,
    measure,
    narrowing,
    recalling,
    reviewing,
)
from tests.benchmarks.speed.peer import Peer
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
    site = Installation(home, **{"MEMDOCKET_SEMANTIC": "0"} | environment)
    try:
        yield Store(site.start(*options))
    finally:
        site.kill()


@contextlib.contextmanager
def bare_view(folder):
    """Gives a function that measures its rate with eight clients."""
    port = free_port()
    command = [sys.executable, "-m", "tests.benchmarks.speed.bare", folder / "bare.db", str(port)]
    connections = [measure.Connection(port, {}) for _ in range(8)]

    def send(connection, write):
        return connection.call("/", write, 201)

    def is_up():
        with contextlib.suppress(OSError):
            return send(measure.Connection(port, {}), corpus.memory(0))

    with subprocess.Popen(command) as server:
        try:
            wait_until(is_up)
            yield partial(measure.per_second, send, connections, list(map(corpus.memory, range(2000))))
        finally:
            server.terminate()


def rates(what, ours, name, theirs):
    rate, their_rate = measure.in_turns(ours, theirs)
    row(what, f"{rate:.0f}/s", f"{name} {their_rate:.0f}/s", rate / their_rate)


def against_the_peer(store, peer):
    store.grow_to(peer.size)
    one_client = partial(store.write_rate, [store.agent], 300)
    rates(f"single writes, one client, {peer.size:,}", one_client, "memgovern", peer.write_rate)
    ours, theirs = measure.in_turns(store.recall_seconds, peer.query_seconds)
    row(f"recall, {peer.size:,}", f"{ours * 1000:.1f} ms", f"memgovern {theirs * 1000:.0f} ms", theirs / ours)


def command_memory(store, folder):
    """Peak megabytes of the commands that walk the whole store."""
    file, other = (
        folder / f"{store.size}.jsonl",
        Installation(folder / f"loaded{store.size}", MEMDOCKET_SEMANTIC="0"),
    )
    return {
        "export": measure.peak_megabytes_of(store.site, "export", file),
        "import": measure.peak_megabytes_of(other, "import", file),
        "verify": measure.peak_megabytes_of(store.site, "verify"),
    }


def speed(folder):
    with serving(folder / "speed") as store:
        with contextlib.closing(Peer(folder, 10_000)) as peer:
            against_the_peer(store, peer)
            rates("batch writes, 10,000", store.batch_rate, "memgovern", peer.write_rate)
        with bare_view(folder) as bare_rate:
            eight_clients = partial(store.write_rate, store.clients(8))
            rates("single writes, eight clients", eight_clients, "bare view", bare_rate)
        with contextlib.closing(Peer(folder, 100_000)) as peer:
            against_the_peer(store, peer)


def scale(folder, largest):
    with serving(folder / "lesser") as lesser, serving(folder / "large") as greater:
        for store, size in ((lesser, largest // 10), (greater, largest)):
            store.grow_to(size)
            store.open_reviews(OPEN_REVIEWS)
        for (what, before), after in zip(lesser.timings().items(), greater.timings().values(), strict=True):
            then, now = (1000 * seconds for seconds in measure.in_turns(before, after))
            row(f"{what}, {largest:,}", f"{now:.1f} ms", f"{then:.1f} ms at {largest // 10:,}", now / then)
        greater.crowd()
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
        spreads = [[agents[client % count].another() for client in range(8)] for count in (1, 2, 8)]
        in_one, *others = measure.in_turns(*(partial(store.write_rate, each, 500) for each in spreads))
        for count, rate in zip((2, 8), others, strict=True):
            what = f"PostgreSQL, two workers, eight clients in {count} tenants"
            row(what, f"{rate:.0f}/s", f"{in_one:.0f}/s in one", rate / in_one)


def statements(folder):
    with serving(folder / "statements") as store:
        store.grow_to(1000)
    command = [sys.executable, "-m", "tests.benchmarks.speed.statements"]
    for what, (ours, theirs) in json.loads(
        subprocess.check_output(command, env=store.site.environment)
    ).items():
        row(what, f"{ours:.0f} µs", f"Django {theirs:.0f} µs", theirs / ours)


def reads(folder, size=10_000):
    with serving(folder / "reads") as store:
        store.grow_to(size)
    command = [sys.executable, "-m", "tests.benchmarks.speed.reads", str(size)]
    token = store.agent.headers["Authorization"].encode()
    ours, plain = json.loads(subprocess.check_output(command, env=store.site.environment, input=token))
    row(f"recall by words, recorded, {size:,}", f"{ours:.0f} µs", f"unrecorded {plain:.0f} µs", ours / plain)


def filters(folder, size=3000):
    with serving(folder / "few") as lesser, serving(folder / "many") as greater:
        filtering.grow(lesser, size)
        filtering.grow(greater, 10 * size)
        pairs = zip(filtering.timings(lesser).items(), filtering.timings(greater).values(), strict=True)
        for (what, before), after in pairs:
            then, now = (1000 * seconds for seconds in measure.in_turns(before, after))
            row(f"{what}, {10 * size:,}", f"{now:.1f} ms", f"{then:.1f} ms at {size:,}", now / then)


def beside_a_writer(folder):
    """A read's longest wait, while another tenant stores the largest document that it may."""
    with serving(folder / "beside") as store:
        store.grow_to(1000)
        store.site.run("tenant", "create", "other")
        writer = store.connect("crm", "--tenant", "other")
        text = "\n".join(f"Line {number} says little." for number in range(limits.DOCUMENT_SENTENCES))
        reader = store.connect("reader", burst_limit=10**6)  # with a rate counter, as by default
        start, waits = time.perf_counter(), []
        with ThreadPoolExecutor(1) as pool:
            writing = pool.submit(writer.call, "/api/v1/documents", {"text": text}, 201)
            while not writing.done():
                question = {"query": corpus.question(len(waits) % store.size)}
                waits.append(measure.median_seconds(partial(reader.call, "/api/v1/recall"), [question]))
                time.sleep(0.02)
            writing.result()
        took, longest = time.perf_counter() - start, max(waits)
        row(
            "slowest recall beside the largest document",
            f"{longest:.2f} s",
            f"the write {took:.1f} s",
            longest / took,
        )


def judge(folder):
    from tests.benchmarks.speed import judged  # which imports PyTorch

    sizes = []
    for workers in ("1", "4"):
        with serving(folder / f"workers{workers}", "--workers", workers, MEMDOCKET_SEMANTIC="1") as store:
            sizes.append(judged.megabytes(store))
    row(
        "RAM with the models, four workers",
        f"{sizes[1]:.0f} MB",
        f"{sizes[0]:.0f} MB with one",
        sizes[1] / sizes[0],
    )
    with serving(folder / "judged", MEMDOCKET_SEMANTIC="1") as store:
        judged.against_a_plain_loop(store, row)
        judged.one_write(store, row)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=200_000, help="memories for `scale`, 200,000 or more")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=[
            "judge",
            "recall",
            "speed",
            "statements",
            "beside",
            "scale",
            "memory",
            "tenants",
            "reads",
            "filters",
            "erasure",
            "large-erasure",
            "key-files",
            "narrowing",
            "queue",
        ],
    )
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps the stores, so that `scale` loads them once"
    )
    options = parser.parse_args()
    parts = {
        "judge": judge,
        "recall": partial(recalling.beside_mem0, serving=serving, row=row),
        "speed": speed,
        "statements": statements,
        "beside": beside_a_writer,
        "scale": partial(scale, largest=options.largest),
        "memory": memory,
        "tenants": tenants,
        "narrowing": partial(narrowing.against_plain_tokens, serving=serving, row=row),
        "queue": partial(reviewing.by_keyboard, serving=serving, row=row),
        "reads": reads,
        "filters": filters,
        "erasure": partial(erasure.one_person, serving=serving, row=row),
        "large-erasure": partial(large_erasure.beside_other_tenants, serving=serving, row=row),
        "key-files": partial(large_erasure.keys_on_postgresql, serving=serving, row=row),
    }
    print("| | Memdocket | compared with | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="memdocket-bench-") as scratch:
        for part in options.only or parts:
            parts[part](options.keep.resolve() if options.keep and part == "scale" else Path(scratch))


if __name__ == "__main__":
    main()
