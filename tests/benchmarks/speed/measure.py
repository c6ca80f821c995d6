"""Timing over HTTP, with a client light enough to leave the cores to the server."""

import http.client
import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Connection:
    def __init__(self, port, headers):
        self.port, self.headers = port, headers
        self._http, self._used_at = http.client.HTTPConnection("127.0.0.1", port, timeout=600), 0.0

    def another(self):
        return Connection(self.port, self.headers)

    def call(self, path, body=None, expect=200):
        if time.monotonic() - self._used_at > 1:  # the server may have dropped an idle connection
            self._http.close()
        self._http.request(
            "GET" if body is None else "POST", path, body and json.dumps(body).encode(), self.headers
        )
        reply = self._http.getresponse()
        content, self._used_at = reply.read(), time.monotonic()
        assert reply.status == expect, (path, reply.status, content[:300])
        return content


def in_turns(*measurements):
    """The median of five rounds of each, so that a change in the machine's mood meets all alike."""
    rounds = [[measure() for measure in measurements] for _ in range(5)]
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def median_seconds(do, items):
    times = []
    for item in items:
        start = time.perf_counter()
        do(item)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def per_second(do, connections, items):
    """The rate of `do(connection, item)`, with the items shared among the connections."""

    def share(number):
        for item in items[number :: len(connections)]:
            do(connections[number], item)

    start = time.perf_counter()
    with ThreadPoolExecutor(len(connections)) as pool:
        list(pool.map(share, range(len(connections))))
    return len(items) / (time.perf_counter() - start)


def peak_megabytes_of_children(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    lines = [line for child in children for line in Path(f"/proc/{child}/status").read_text().splitlines()]
    return max(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def peak_megabytes_of(installation, *arguments):
    """Through a small process, because a child's peak starts at its parent's size."""
    command = [sys.executable, "-c", _PRINT_PEAK, installation.command, *arguments]
    return int(subprocess.check_output(command, env=installation.environment)) / 1024
