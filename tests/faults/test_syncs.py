"""A kill leaves the page cache, so only the system calls show that a change would outlive a power cut."""

import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack

import psycopg
import pytest

from tests import conftest
from tests.faults.support import processes
from tests.support.postgres import Postgres, _programs
from tests.support.waiting import wait_until

SYNC = re.compile(
    r"^(\S+) f(?:data)?sync\(\d+<.*(?:memdocket\.sqlite3-wal|/pg_wal/\w+)>\) += 0 <(\S+)>", re.M
)
ANSWER = re.compile(r'^(\S+) (?:write|send)\w*\(.*"HTTP/1\.1 2', re.M)


def strace(output, calls):
    return ["strace", "-ff", "--seccomp-bpf", "-ttt", "-T", "-y", "-e", f"trace={calls}", "-o", output]


class TracedPostgres(Postgres):
    def start(self):
        options = ["-p", str(self.port), "-h", "127.0.0.1", "-k", "", "-D", self.folder / "data"]
        self.tracer = subprocess.Popen(
            [*strace(self.folder / "trace", "fsync,fdatasync"), _programs() / "postgres", *options],
            user=self._user,
            cwd=self.folder,
            stderr=subprocess.DEVNULL,
        )
        wait_until(self._answers)

    def _answers(self):
        try:
            psycopg.connect(f"postgresql://memdocket@127.0.0.1:{self.port}/postgres").close()
        except psycopg.OperationalError:
            return False
        return True

    def stop(self, check=True):
        super().stop(check)
        self.tracer.wait()


@pytest.fixture
def traced(new_installation, tmp_path):
    """The server, and the folders in which strace writes."""
    with ExitStack() as stack:
        postgres = conftest.POSTGRES and stack.enter_context(TracedPostgres())
        installation = new_installation(**({"DATABASE_URL": postgres.new_database()} if postgres else {}))
        calls = "fsync,fdatasync,write,writev,sendto,sendmsg"
        installation.start("--no-worker", prefix=strace(tmp_path / "trace", calls))
        yield installation, [tmp_path, *([postgres.folder] if postgres else [])]


def test_a_sync_comes_before_each_acknowledgement(traced):
    installation, folders = traced
    crm, admin = installation.client("crm"), installation.client("ops", role="admin")
    exchanges = []

    def change(client, path, **body):
        sent = time.time()
        reply = client.post(path, **body).raise_for_status().json()
        exchanges.append((path, sent, time.time()))
        return reply

    for number in range(5):
        memory = change(crm, "/memories", text="Team", key=f"plan/{number}")["memory"]["id"]
    change(crm, "/memories/batch", writes=[{"text": "Ida Lund rows."}, {"text": "Noor Sato sings."}])
    change(crm, "/documents", text="Mira Voss paints.")
    change(crm, "/reservations", key="plan/0")
    change(crm, f"/memories/{memory}/feedback", action="pin")
    change(crm, f"/memories/{memory}/delete")
    review = f"/reviews/{change(admin, '/memories', text='Free', key='plan/1')['review']}"
    desk = installation.client("desk", role="reviewer")
    change(desk, f"{review}/decision", choice="new", version=desk.get(review).json()["version"])
    change(admin, "/erasures", subject="Ida Lund")

    os.kill(processes(installation)[1], signal.SIGTERM)  # strace ends with the server
    installation.process.wait()
    trace = "".join(file.read_text(errors="replace") for each in folders for file in each.glob("trace.*"))
    syncs = [(float(start), float(start) + float(took)) for start, took in SYNC.findall(trace)]
    for path, sent, received in exchanges:
        [answered] = [at for at in map(float, ANSWER.findall(trace)) if sent < at < received]
        assert any(sent < start and end <= answered for start, end in syncs), path
