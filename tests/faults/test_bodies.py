"""Bodies that declare no length, or break off, as a real server meets them."""

import json
import socket
import subprocess

import pytest

from governance import limits

PROTOCOLS = ["--http1.1", "--http2-prior-knowledge"]


def curl(url, protocol, *options, token="", body=b""):
    """curl cannot know the length of what it reads from a pipe, so it declares none."""
    command = ["curl", "-sS", "--noproxy", "*", protocol, "-X", "POST", "-w", "\n%{http_code}", *options]
    command += ["-H", f"Authorization: Bearer {token}", "-H", "Expect:", url]
    done = subprocess.run(command, input=body, capture_output=True, timeout=120)
    reply, _, status = done.stdout.rpartition(b"\n")
    return int(status), json.loads(reply or "null")


def stream(server, protocol, client, path, body):
    return curl(f"{server.url}/api/v1{path}", protocol, "-T", "-", token=client.token, body=body)


@pytest.fixture
def erasure(crm):
    """The path that approves an erasure of two memories, and those."""
    both = [crm.admit(text) for text in ("Ida Lund rows.", "Ida Lund keeps bees.")]
    asked = crm.post("/erasures", subject="Ida Lund").raise_for_status().json()
    return f"/erasures/{asked['id']}/approve", both


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_approval_narrowed_to_one_memory_erases_one(server, crm, admin, erasure, protocol):
    path, both = erasure
    status, reply = stream(
        server, protocol, admin, path, json.dumps({"target": {"memory": both[0]}}).encode()
    )
    assert (status, [crm.status(each) for each in both]) == (201, ["erased", "active"]), reply


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_empty_body_of_unknown_length_approves_nothing(server, crm, admin, erasure, protocol):
    path, both = erasure
    status, reply = stream(server, protocol, admin, path, b"")
    assert (status, reply["code"], crm.status(both[1])) == (411, "length_required", "active")


@pytest.mark.parametrize(
    ("header", "sent", "status"),
    [
        ("Content-Length: 30", "", b"400"),
        ("Content-Length: 30", "{}", b"400"),
        ("Transfer-Encoding: chunked", "", b"411"),
        ("Transfer-Encoding: chunked", '5\r\n{"tar\r\n', b"400"),
    ],
)
def test_a_body_that_breaks_off_approves_nothing(server, crm, admin, erasure, header, sent, status):
    path, both = erasure
    head = (
        f"POST /api/v1{path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {admin.token}\r\n{header}"
    )
    with socket.create_connection(("127.0.0.1", server.port), timeout=120) as connection:
        connection.sendall(f"{head}\r\n\r\n{sent}".encode())
        connection.shutdown(socket.SHUT_WR)
        assert connection.makefile("rb").readline().split()[1] == status
    assert [crm.status(each) for each in both] == ["active", "active"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_body_of_exactly_the_limit_is_read_whole(server, crm, protocol):
    body = b'{"text": "The van is green."}'.rjust(limits.REQUEST)
    assert stream(server, protocol, crm, "/memories", body)[0] == 201


def test_a_route_without_a_body_needs_no_length(server, crm, admin):
    url = f"{server.url}/api/v1/tokens/{crm.actor.token.uid}/revoke"
    assert curl(url, "--http2-prior-knowledge", token=admin.token)[0] == 200


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_form_needs_a_length(server, protocol):
    # The refusal comes while curl still sends, and curl may then drop the answer, as status 0.
    tries = (curl(f"{server.url}/sign-in/", protocol, "-T", "-", body=b"username=ida") for _ in range(5))
    assert next(status for status, _ in tries if status) == 411
