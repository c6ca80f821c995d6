"""SIGTERM, to a server and to the tests themselves."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.support import LONG, processes
from tests.support.waiting import wait_until

WAITING_WITH_A_SERVER = """
import json, time
from pathlib import Path
from tests import conftest

def test_waiting(new_installation):
    ports = [new_installation().start().port, *([conftest.POSTGRES.port] if conftest.POSTGRES else [])]
    Path(__file__).with_name("ports").write_text(json.dumps(ports))
    time.sleep(120)
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_server_answers_the_write_under_way_and_leaves_no_process(new_installation):
    installation = new_installation().start()
    crm, started = installation.client("crm"), processes(installation)
    body = json.dumps({"text": "Ida Lund rows.", "key": "hobby"}).encode()
    with socket.create_connection(("127.0.0.1", installation.port), timeout=120) as connection:
        connection.sendall(
            f"POST /api/v1/memories HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {crm.token}\r\n"
            f"Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n".encode()
        )
        replies = connection.makefile("rb")
        assert replies.readline().split()[1] == b"100"  # the request is being served
        replies.readline()
        installation.process.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            installation.process.wait(1)
        connection.sendall(body)
        assert replies.readline().split()[1] == b"201"
        replies.close()
    assert installation.process.wait(120) == 0
    assert [each for each in started if Path(f"/proc/{each}").exists()] == []


@pytest.mark.skipif(not LONG, reason="part of `make faults`")
def test_terminated_tests_leave_no_server(tmp_path):
    (tmp_path / "test_waiting.py").write_text(WAITING_WITH_A_SERVER)
    options = ["-p", "tests.conftest", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'temporary'}"]
    note = tmp_path / "ports"
    with subprocess.Popen([sys.executable, "-m", "pytest", *options, tmp_path / "test_waiting.py"]) as tests:
        ports = json.loads(wait_until(lambda: note.exists() and note.read_text()))
        assert all(map(is_listening, ports))
        tests.terminate()
    wait_until(lambda: not any(map(is_listening, ports)), seconds=20)
