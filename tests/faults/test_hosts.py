"""Two servers with homes of their own, which share only PostgreSQL and the master secret."""

import base64
import os
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests import conftest
from tests.support.api import Api, codes
from tests.support.installation import Installation
from tests.support.world import PASSWORD

pytestmark = pytest.mark.skipif(not conftest.POSTGRES, reason="needs TEST_DATABASE=postgres")


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    shared = {name: conftest.POSTGRES.new_database() for name in ("DATABASE_URL", "MEMDOCKET_KEYRING_URL")}
    shared["MEMDOCKET_MASTER_SECRET"] = base64.b64encode(os.urandom(32)).decode()
    both = [Installation(tmp_path_factory.mktemp("host") / "home", **shared) for _ in range(2)]
    try:
        at_once(Installation.start, both)  # so they also race to set up the empty databases
        both[0].run("policy", "burst_window_seconds=3600")
        yield both
        both[1].run("verify", "--deep")
        assert {file.suffix or file.name for host in both for file in host.home.iterdir()} == {
            ".lock",
            "address",
        }
    finally:
        for host in both:
            host.kill()


@pytest.fixture(scope="module")
def writers(hosts):
    return on_both(hosts, "crm")


@pytest.fixture(scope="module")
def admins(hosts):
    return on_both(hosts, "ops", role="admin")


def on_both(hosts, source, **options):
    first = hosts[0].client(source, **options)
    return first, Api(first.token, hosts[1].url)


def at_once(do, *columns):
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(do, *columns))


def test_of_two_reservations_one_wins(writers):
    for key in (f"seat/{number}" for number in range(10)):
        tokens = [each.post("/reservations", key=key).json()["token"] for each in reversed(writers)]
        writes = [{"text": text, "key": key, "reservation": tokens.pop(0)} for text in ("Aisle", "Window")]
        results = at_once(lambda writer, write: writer.write(**write), writers, writes)
        assert sorted(each["outcome"] for each in results) == ["admitted", "stale"]
        assert len(writers[0].live(key)) == 1


def test_a_burst_is_counted_across_both(hosts):
    hasty = on_both(hosts, "hasty", burst_limit=5)
    results = at_once(lambda number: hasty[number % 2].write("Team", key=f"plan/{number}"), range(16))
    assert sorted(map(codes, results)) == [[]] * 5 + [["burst"]] * 11


def test_of_two_decisions_one_stands(hosts, writers, admins):
    chat = hosts[1].client("chat")
    for key in (f"city/{number}" for number in range(5)):
        writers[0].admit("Oslo", key=key)
        review = chat.write("Lima", key=key)["review"]
        version = admins[0].get(f"/reviews/{review}").json()["version"]
        bodies = [{"choice": choice, "version": version} for choice in ("new", "old")]
        paths = [f"/reviews/{review}/decision"] * 2
        replies = at_once(
            lambda admin, path, body: admin.post(path, **body).status_code, admins, paths, bodies
        )
        assert (replies, writers[1].live(key)) in (([200, 409], ["Lima"]), ([409, 200], ["Oslo"]))


def signed_in(hosts, name, at):
    """At one host, for use at the other."""
    hosts[0].run("user", "create", name, "--role", "reviewer", "--password-stdin", stdin=PASSWORD)
    browser = httpx.Client(base_url=hosts[at].url, trust_env=False, timeout=120)
    browser.get("/sign-in/")
    form = {"username": name, "password": PASSWORD, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    assert browser.post("/sign-in/", data=form).is_redirect
    browser.base_url, browser.headers["X-CSRFToken"] = hosts[1 - at].url, browser.cookies["csrftoken"]
    return browser


def test_two_reviewers_never_claim_the_same_review(hosts, writers):
    for number in range(3):
        writers[0].admit("Blue", key=f"colour/{number}")
        assert writers[0].write("Green", key=f"colour/{number}")["outcome"] == "quarantined"
    browsers = [signed_in(hosts, name, at) for at, name in enumerate(("first", "second"))]
    for _ in range(5):
        claimed = at_once(lambda each: each.post("/queue/next/").headers["Location"], browsers)
        assert len({each for each in claimed if each.startswith("/reviews/")}) == 2, claimed


def test_an_erasure_on_one_holds_on_the_other_even_for_writes_under_way(writers, admins):
    memory = writers[1].admit("Ilse Marten keeps bees.")
    assert writers[1].items("/memories", q="bees")

    def write_until_refused():
        for number in range(10_000):
            result = writers[1].write("Ilse Marten called.", key=f"call/{number}")
            if result["outcome"] != "admitted":
                return codes(result)
        return None

    refusal, erased = at_once(
        lambda do: do(), [write_until_refused, lambda: admins[0].post("/erasures", subject="Ilse Marten")]
    )
    assert (refusal, erased.status_code) == (["previously_erased"], 201)
    assert writers[1].status(memory) == "erased"
    assert "marten" not in admins[1].get("/export").text.lower()
    assert admins[1].items("/certificates") == [erased.json()["certificate"]]
