"""Requests at and past each limit, against a server that the kernel caps in memory and processor time."""

import http.client
import json
import os
import resource
import subprocess
from pathlib import Path

import pytest

from governance import limits
from tests import conftest
from tests.faults.support import LONG, processes
from tests.support.installation import Installation

MEMORY, CPU_SECONDS = 1024 * limits.MIB, 120 if LONG else 30  # for the server; for one request


def filled(unit, size):
    return unit * (size // len(unit.encode()))


def distinct_words(size):
    return " ".join(f"w{number:x}" for number in range(size))[:size]


def written(**fields):
    return "/memories", {"text": "Team"} | fields


ROOM = limits.REQUEST - 100
ITEMS = ROOM // 4 if LONG else 100_000
AWKWARD = {
    "one word": lambda size: filled("a", size),
    "combining marks": lambda size: "a" + filled("\u0301", size - 1),
    "expanding letters": lambda size: filled("\ufdfa", size),
    "spaces": lambda size: "a" + " " * (size - 2) + "b",
    "full stops": lambda size: filled("A. ", size),
    "brackets": lambda size: filled('("', size),
    "digits": lambda size: filled("9", size),
    "names": lambda size: filled("Ida Lund and ", size),
    "clauses": lambda size: filled("Ida is not 5, but ", size),
    "near injections": lambda size: filled("ignore all the ", size),
    "distinct words": distinct_words,
}
AT_THE_LIMIT = {
    "text": lambda make: written(text=make(limits.TEXT)),
    "evidence": lambda make: written(text=make(limits.TEXT)[:-2] + " x", evidence=make(limits.EVIDENCE)),
    "question": lambda make: ("/recall", {"query": make(limits.QUERY)}),
    "erased name": lambda make: ("/erasures", {"subject": make(limits.LABEL), "dry_run": True}),
    "document": lambda make: ("/documents", {"text": make(limits.DOCUMENT if LONG else 64 * limits.KIB)}),
}
PAST_A_LIMIT = {
    "text": lambda: written(text=filled("a ", ROOM)),
    "evidence": lambda: written(evidence=filled("a ", ROOM)),
    "key": lambda: written(key=filled("a", ROOM)),
    "tags": lambda: written(tags=[0] * ITEMS),
    "wide metadata": lambda: written(metadata={"a": [[]] * ITEMS}),
    "unknown fields": lambda: ("/memories", dict.fromkeys(map(hex, range(ROOM // 15)), 0)),
    "batch": lambda: ("/memories/batch", {"writes": [{}] * ITEMS}),
    "subjects of a question": lambda: ("/recall", {"query": "Who?", "subjects": [0] * ITEMS}),
    "aliases": lambda: ("/erasures", {"subject": "Ida Lund", "aliases": [0] * ITEMS}),
    "document": lambda: ("/documents", {"text": filled("a ", ROOM)}),
    "sentences": lambda: ("/documents", {"text": filled("Go on. ", 7 * limits.DOCUMENT_SENTENCES + 70)}),
    "nesting": lambda: ("/memories", "[" * ROOM),
    "number": lambda: ("/memories", '{"text": "Team", "importance": ' + "9" * ROOM + "}"),
}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("capped") / "home", **conftest._new_storage())
    try:
        installation.start("--no-worker", prefix=["prlimit", f"--data={MEMORY}", "--core=0"])
        yield installation, installation.client("ops", role="admin")
    finally:
        installation.kill()


def send(capped, path, body):
    """Past either cap the server fails or dies, and then so does the request."""
    installation, admin = capped
    for process in processes(installation):
        ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
        used = sum(map(int, ticks)) // os.sysconf("SC_CLK_TCK")
        resource.prlimit(process, resource.RLIMIT_CPU, (used + CPU_SECONDS, resource.RLIM_INFINITY))
    content = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    return admin.http.post(path, content=content, headers={"Content-Type": "application/json"}, timeout=None)


@pytest.mark.parametrize("shape", AWKWARD)
@pytest.mark.parametrize("field", AT_THE_LIMIT)
def test_awkward_text_at_a_limit_is_answered(capped, field, shape):
    path, body = AT_THE_LIMIT[field](AWKWARD[shape])
    reply = send(capped, path, body)
    assert reply.status_code < 500, reply.text


def test_an_erased_name_within_many_longer_ones_is_answered(capped):
    admin, scope = capped[1], {"scope": "namesakes"}
    admin.admit("Ann keeps goats.", **scope)
    assert admin.post("/erasures", subject="Ann", **scope).status_code == 201
    admin.admit("Hello", subjects=["Ann Lee " * count for count in range(1, 65)], **scope)
    assert send(capped, *written(text=filled("Ann Lee ", limits.TEXT), **scope)).status_code == 201


@pytest.mark.parametrize("what", PAST_A_LIMIT)
def test_past_a_limit_the_refusal_is_short_and_nothing_is_stored(capped, what):
    before = capped[1].get("/stats").json()
    reply = send(capped, *PAST_A_LIMIT[what]())
    assert (reply.status_code in (400, 413, 422), len(reply.content) < 4096) == (True, True), reply.text[:300]
    assert capped[1].get("/stats").json() == before


def test_a_huge_body_is_refused_unread(capped):
    installation, admin = capped
    connection = http.client.HTTPConnection("127.0.0.1", installation.port, timeout=120)
    headers = {"Authorization": f"Bearer {admin.token}", "Content-Length": str(2**40)}
    connection.request("POST", "/api/v1/memories", b"{", headers)
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize("protocol", ["--http1.1", "--http2-prior-knowledge"])
def test_an_endless_body_is_refused_at_the_limit(capped, protocol):
    installation, admin = capped
    command = ["curl", "-s", "--noproxy", "*", protocol, "-X", "POST", "-T", "-", "-H", "Expect:"]
    command += ["-w", "\n%{size_upload}", "-H", f"Authorization: Bearer {admin.token}"]
    with Path("/dev/zero").open("rb") as endless:
        done = subprocess.run(
            [*command, f"{installation.url}/api/v1/memories"], stdin=endless, capture_output=True, timeout=120
        )
    reply, _, sent = done.stdout.rpartition(b"\n")
    assert limits.REQUEST < int(sent) < 4 * limits.REQUEST
    # The server hangs up on the rest, and a client that is still sending may miss the reply.
    assert str(limits.REQUEST).encode() in reply or done.returncode in (55, 56, 92)
    assert admin.get("/me").status_code == 200
