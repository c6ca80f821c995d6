"""Storage goes away and comes back. The server says so, and carries on without a restart."""

import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests import conftest
from tests.faults import disks
from tests.faults.support import LONG, processes
from tests.support.postgres import Postgres
from tests.support.waiting import wait_until

THREADS = 16  # more than the server has, so that each of its connections meets the outage


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as own:
        yield own


def serving(installation):
    admin = installation.start().client("ops", role="admin")
    admin.admit("Ida Lund rows.", key="before")
    assert read_at_once(admin) == {200}
    return admin


def read_at_once(admin):
    with ThreadPoolExecutor(THREADS) as pool:
        return set(pool.map(lambda _: admin.get("/memories").status_code, range(2 * THREADS)))


def write_many(admin):
    """More than the keys that the server has drawn ahead, so both databases must be written."""
    return admin.post("/memories/batch", writes=[{"text": "Team", "key": f"plan/{n}"} for n in range(80)])


def probes(installation, admin):
    return [admin.http.get(f"{installation.url}/{path}").status_code for path in ("healthz", "readyz")]


def assert_unavailable(reply, *codes):
    assert (reply.status_code, reply.json()["code"] in codes) == (503, True), reply.text
    assert reply.json()["detail"].partition("cannot be used: ")[2]
    assert reply.headers["Retry-After"]


def assert_recovered(installation, admin):
    assert read_at_once(admin) == {200}
    assert [each["key"] for each in admin.items("/memories")] == ["before"]
    assert {each["outcome"] for each in write_many(admin).json()["results"]} == {"admitted"}
    assert admin.post("/erasures", subject="Ida Lund").status_code == 201
    assert admin.http.get(f"{installation.url}/readyz").status_code == 200
    brief = admin.admit("The lift is broken.", ttl_seconds=1)
    wait_until(
        lambda: brief in str(admin.items("/events", type="expired"))
    )  # the worker has come through too
    installation.run("verify", "--deep")


def limit_files(installation, size):
    for process in processes(installation):
        resource.prlimit(process, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_full_disk(new_installation):
    """The server's own disk: beside PostgreSQL, that holds the keyring and the log."""
    installation = new_installation()
    admin = serving(installation)
    limit_files(installation, 0)
    if not conftest.POSTGRES:
        assert_unavailable(admin.post("/memories", text="Noor Sato sings."), "storage_unavailable")
        assert_unavailable(admin.post("/erasures", subject="Ida Lund"), "storage_unavailable")
    assert_unavailable(write_many(admin), "keyring_unavailable")
    assert read_at_once(admin) == {200}
    assert probes(installation, admin) == [200, 503]
    limit_files(installation, resource.RLIM_INFINITY)
    assert_recovered(installation, admin)


@pytest.mark.skipif(not conftest.POSTGRES, reason="needs TEST_DATABASE=postgres")
@pytest.mark.parametrize(
    ("variable", "code"),
    [("DATABASE_URL", "storage_unavailable"), *[("MEMDOCKET_KEYRING_URL", "keyring_unavailable")] * LONG],
)
def test_a_full_disk_under_postgresql(new_installation, variable, code):
    with disks.small_disk(megabytes=128) as disk, Postgres(within=disk) as cramped:
        installation = new_installation(**{variable: cramped.new_database()})
        admin = serving(installation)
        with disks.filled(disk):
            assert probes(installation, admin) == [200, 503]
            reply = write_many(admin)
            assert_unavailable(reply, code)
            assert "No space left on device" in reply.json()["detail"]
            assert read_at_once(admin) == {200}
        assert_recovered(installation, admin)


@pytest.mark.skipif(conftest.POSTGRES is not None, reason="only SQLite's journal is cleared")
def test_a_long_read_delays_a_certificate_but_no_write(new_installation):
    installation = new_installation()
    admin = serving(installation)
    with closing(sqlite3.connect(installation.home / "memdocket.sqlite3")) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT count(*) FROM governance_memory").fetchall()
        assert admin.post("/erasures", subject="Ida Lund").json()["code"] == "journal_busy"
        admin.admit("Noor Sato sings.")
    assert len(wait_until(lambda: admin.items("/certificates"))) == 1


@pytest.mark.parametrize(
    ("variable", "code"),
    [
        ("MEMDOCKET_KEYRING_URL", "keyring_unavailable"),
        pytest.param(
            "DATABASE_URL",
            "storage_unavailable",
            marks=pytest.mark.skipif(not conftest.POSTGRES, reason="needs TEST_DATABASE=postgres"),
        ),
    ],
)
def test_postgresql_crashes_and_returns(new_installation, postgres, variable, code):
    installation = new_installation(**{variable: postgres.new_database()})
    admin = serving(installation)
    postgres.stop()
    try:
        assert_unavailable(write_many(admin), code)
        assert_unavailable(admin.get("/memories"), code)
        assert_unavailable(admin.post("/erasures", subject="Ida Lund"), code)
        assert probes(installation, admin) == [200, 503]
        for path in ("api/v1/sources/quarrie", "password/MQ/quarrie/", "memories/?q=quarrie"):
            admin.http.get(f"{installation.url}/{path}")
        admin.http.get(installation.url, headers={"Host": "quarrie"})
        if variable == "DATABASE_URL":
            page = admin.http.get(installation.url, headers={"Cookie": f"sessionid={'a' * 32}"})
            assert (page.status_code, "Storage is unavailable" in page.text) == (503, True)
    finally:
        postgres.start()
    assert_recovered(installation, admin)
    log = installation.log.read_text()
    assert ("Answered 503" in log, "quarrie" in log, 'File "' in log) == (True, False, False), log
