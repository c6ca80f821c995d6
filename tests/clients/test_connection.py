"""How the client behaves when the server is slow, busy, absent or not Memdocket."""

import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest

from governance.clients import ApiError, Client, Unreachable, connection
from governance.clients.errors import Misconfigured
from tests.support.receiver import Answer, receiving, refusing

ME = {"source": "bot", "role": "agent", "tenant": "default", "groups": []}


@pytest.fixture
def fake():
    with receiving() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(connection.time, "sleep", waits.append)
    return waits


def busy(retry_after, status=429):
    return Answer(status, {"code": "rate_limit", "detail": "Slow down."}, {"retry-after": retry_after})


def test_importing_the_client_and_the_mcp_server_loads_no_django():
    code = "import sys, governance.clients.mcp.cli; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_it_waits_as_long_as_retry_after_says(fake, waits):
    fake.answers += [busy(3), busy(formatdate(time.time() + 30, usegmt=True), 503), Answer(body=ME)]
    assert Client(fake.url, "t").me().source == "bot"
    assert waits == [3, pytest.approx(27, abs=3)]


def test_it_gives_up_once_the_waits_add_up_to_too_much(fake, waits):
    fake.answers += [busy(4), busy(4), busy(4)]
    with pytest.raises(ApiError, match="Slow down") as raised:
        Client(fake.url, "t", max_retry_wait=10).me()
    assert (raised.value.status, raised.value.code, raised.value.retry_after) == (429, "rate_limit", 4)
    assert waits == [4, 4]


@pytest.mark.parametrize("answer", [busy(1, 500), busy("soon"), Answer(503, {"code": "unavailable"})])
def test_nothing_is_sent_twice_uninvited(fake, answer):
    fake.answers.append(answer)
    with pytest.raises(ApiError):
        Client(fake.url, "t").write("Ines Duarte lives in Porto.")
    assert len(fake.requests) == 1


def test_a_time_out_says_that_the_write_is_in_doubt(fake):
    released = threading.Event()
    fake.answers.append(Answer(before=lambda: released.wait(10)))
    with pytest.raises(Unreachable, match="may or may not have taken effect"):
        Client(fake.url, "t", timeout=0.2, max_retry_wait=0).write("Ines Duarte lives in Porto.")
    released.set()


def test_a_gateways_failure_is_retried_under_one_key_and_then_named(fake, waits):
    fake.answers += [Answer(status, b"Bad gateway") for status in (502, 503, 504, 502, 504)]
    fake.answers.append(Answer(401, {"code": "unauthenticated"}))
    client = Client(fake.url, "t")
    with pytest.raises(Unreachable, match=r"answered 502, but not as Memdocket.*may or may not"):
        client.delete("abc")
    with pytest.raises(Unreachable, match=r"answered a retry with 401.*may or may not"):
        client.delete("abc")
    keys = [each.headers["idempotency-key"] for each in fake.requests]
    assert [keys.count(key) for key in dict.fromkeys(keys)] == [4, 2]


def test_an_absent_server_is_named_without_the_password_in_its_address(waits):
    with refusing() as url, pytest.raises(Unreachable, match=f"Cannot reach Memdocket at {url}"):
        Client(url.replace("//", "//proxy:hunter2@"), "t").me()


@pytest.mark.parametrize(
    "answer",
    [
        Answer(200, b"<html>"),
        Answer(404, {}),
        Answer(302, b"", {"location": "/x"}),
    ],
)
def test_another_server_is_not_taken_for_memdocket(fake, answer):
    fake.answers.append(answer)
    with pytest.raises(Unreachable, match=f"answered {answer.status}, but not as Memdocket"):
        Client(fake.url, "t").me()
    assert len(fake.requests) == 1


@pytest.mark.parametrize("suffix", ["", "/", "/api/v1", "/api/v1/\n"])
def test_the_environment_is_read_as_people_paste_it(fake, monkeypatch, suffix):
    monkeypatch.setenv("MEMDOCKET_URL", fake.url + suffix)
    monkeypatch.setenv("MEMDOCKET_TOKEN", "mdk_abc\r\n")
    fake.answers.append(Answer(body=ME))
    Client().me()
    [request] = fake.requests
    assert (request.path, request.headers["authorization"]) == ("/api/v1/me", "Bearer mdk_abc")


def test_bad_settings_name_their_cause(fake, monkeypatch):
    monkeypatch.setenv("MEMDOCKET_TOKEN", "someone-elses")
    for url, token, cause in [
        ("memory.example:8000", "t", "MEMDOCKET_URL"),
        (fake.url, "", "no token"),
        (fake.url, "Bearer t", "holds a space"),
    ]:
        with pytest.raises(Misconfigured, match=cause):
            Client(url, token)


@pytest.mark.parametrize(("given", "sent"), [("..", "%2E%2E"), ("a/b?c#d", "a%2Fb%3Fc%23d"), ("", "-")])
def test_an_id_stays_one_step_of_the_path(fake, given, sent):
    fake.answers.append(Answer(404, {"code": "not_found"}))
    with pytest.raises(ApiError):
        Client(fake.url, "t").memory(given)
    assert fake.requests[0].path == f"/api/v1/memories/{sent}"


def test_pages_are_fetched_only_as_they_are_needed(fake):
    fake.answers += [Answer(body={"items": [n, n + 1], "next": f"after{n}"}) for n in (1, 3, 5)]
    found = Client(fake.url, "t").certificates(limit=4)
    assert (next(found), len(fake.requests)) == (1, 1)
    assert list(found) == [2, 3, 4]
    assert [each.path.partition("?")[2] for each in fake.requests] == ["limit=4", "limit=2&cursor=after1"]
