"""What a security review looks for first: cookies, headers, and a log of refusals."""

import re

import httpx
import pytest
from django.test import Client

from tests.support.world import PASSWORD


def test_behind_a_tls_proxy_every_cookie_is_the_hosts_own_and_every_reply_has_hsts(new_installation):
    site = new_installation(MEMDOCKET_PUBLIC_URL="https://localhost").start("--no-worker")
    site.run("user", "password", "admin", "--password-stdin", stdin=PASSWORD)
    proxied, jar = {"Host": "localhost", "X-Forwarded-Proto": "https", "Origin": "https://localhost"}, {}

    def send(method, path, **form):
        cookies = "; ".join(line.partition(";")[0] for line in jar.values())
        reply = httpx.request(
            method, site.url + path, data=form, headers=proxied | {"Cookie": cookies.encode()}
        )
        jar.update({line.partition("=")[0]: line for line in reply.headers.get_list("Set-Cookie")})
        assert reply.headers["Strict-Transport-Security"] == "max-age=31536000"
        assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
        return reply

    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', send("GET", "/sign-in/").text)[1]
    send("POST", "/sign-in/", username="admin", password=PASSWORD, csrfmiddlewaretoken=token)
    assert [send("GET", path).status_code for path in ("/queue/", "/api/v1/me")] == [200, 401]
    send("GET", "/sign-in/second-factor/")  # leaves a message
    names = ("sessionid", "csrftoken", "messages", "memdocket_seen", "memdocket_links")
    assert set(jar) == {f"__Host-{name}" for name in names}
    for name, line in jar.items():
        attributes = set(line.split("; "))
        assert attributes >= {"Secure", "Path=/", "SameSite=Lax"}
        assert ("HttpOnly" in attributes, "Domain" in line) == (name != "__Host-csrftoken", False)


@pytest.fixture
def refusals(caplog, monkeypatch):
    from review import refusals

    refusals._log_once.cache_clear()
    monkeypatch.setattr(refusals, "monotonic", lambda: 0)
    return lambda: [each.message for each in caplog.records if each.name == "review.refusals"]


def test_refusals_are_logged_once_a_minute_without_what_was_sent(world, crm, console, refusals):
    desk = console("reviewer")
    for _ in range(2):
        crm.get("/memories"), crm.get("/reads", subject="Pia Norr"), desk.get("/settings/users/")
        Client().get("/api/v1/memories/pia", headers={"Authorization": "Bearer mdk_guess"})
    assert refusals() == [
        f"Answered 403 on /api/v1/reads to token {crm.actor.token.uid} of {world.name}/crm.",
        f"Answered 403 on /settings/users/ to user {desk.user.username}.",
        "Answered 401 on /api/v1/memories/<id> to an unidentified caller.",
    ]
