"""The host's clock is set back by an hour."""

import time
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.test import Client

from governance import clock
from governance.actions import clock_steps, tokens
from governance.models import Memory
from governance.queries import actors
from tests.api.test_isolation import narrowed
from tests.support.api import Api

HOUR = 3600


@pytest.fixture
def host(monkeypatch, world):
    """Clocks that move only when a test moves them. Other tests' tenants are kept out of it."""
    host = SimpleNamespace(seconds=time.time(), uptime=time.monotonic())
    monkeypatch.setattr(
        clock, "time", SimpleNamespace(time=lambda: host.seconds, monotonic=lambda: host.uptime)
    )
    monkeypatch.setattr(clock_steps, "_last", clock.reading())
    monkeypatch.setattr(actors, "all_tenants", lambda: [world.tenant])
    yield host
    (clock_steps.home.folder() / "clock.settled").unlink(missing_ok=True)


def wait(host, seconds):
    host.seconds += seconds
    host.uptime += seconds


def test_a_spent_rate_limit_is_given_back_and_still_holds(host, world):
    world.set_policy(rate_limit=2)
    eager = world.client("eager", burst_limit=None)
    for _ in range(2):
        assert [eager.get("/me").status_code for _ in range(3)] == [200, 200, 429]
        host.seconds -= HOUR


def test_a_host_whose_clock_lags_a_little_gets_no_second_allowance(host, world):
    world.set_policy(rate_limit=2)
    eager = world.client("eager", burst_limit=None)
    assert [eager.get("/me").status_code for _ in range(2)] == [200, 200]
    host.seconds -= 60
    assert eager.get("/me").status_code == 429


@pytest.mark.parametrize("first_to_notice", ["api", "console"])
def test_an_expired_memory_does_not_return(host, crm, first_to_notice):
    brief = crm.admit("The lift is broken.", ttl_seconds=60)
    lasting = crm.admit("The office is in Oslo.", ttl_seconds=600)
    wait(host, 61)
    assert (crm.status(brief), Memory.objects.get(uid=brief).status) == (
        "expired",
        "active",
    )  # no worker runs
    host.seconds -= HOUR
    if first_to_notice == "console":
        Client().get("/sign-in/")
        assert Memory.objects.get(uid=brief).status == "expired"
    assert [each["id"] for each in crm.items("/memories")] == [lasting]


def test_tokens_stop_at_their_time(host, world, crm):
    def pair(seconds):
        stored = tokens.create("bot", actor=world.operator, ttl_seconds=seconds)[1]
        return [Api(stored), narrowed(crm, ttl_seconds=seconds)]

    def working():
        return [each.get("/me").status_code == 200 for each in made]

    made = pair(30) + pair(600)
    wait(host, 31)
    host.seconds -= HOUR
    assert working() == [False] * 2 + [True] * 2
    made += pair(600)
    wait(host, 570)
    assert working() == [False] * 4 + [True] * 2
    wait(host, 31)
    assert working() == [False] * 6
    call_command("verify", "--tenant", world.name)


def test_what_is_written_after_the_step_lives_out_its_time(host, crm):
    unaware = clock.reading()
    wait(host, 1)
    host.seconds -= HOUR
    fresh = crm.admit("The lift is broken.", ttl_seconds=60)
    clock_steps._last = unaware  # as in another process, which notices only now
    wait(host, 59)
    assert crm.status(fresh) == "active"
    wait(host, 2)
    assert crm.status(fresh) == "expired"
