"""Connections to PostgreSQL, however it is set up and reached."""

import ctypes
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import quote

import psycopg
import pytest
from django.db import OperationalError, connections
from django.db.utils import ConnectionHandler

from governance.storage import space, sql, transactions
from review.project import databases
from tests import conftest
from tests.faults.support import LONG
from tests.support import pgbouncer
from tests.support.ports import free_port

pytestmark = pytest.mark.skipif(not conftest.POSTGRES, reason="needs TEST_DATABASE=postgres")
SO_ATTACH_FILTER = 26


@pytest.fixture
def url():
    return conftest.POSTGRES.new_database()


@pytest.fixture
def connect(installed):
    """Connects as Memdocket does."""
    with ExitStack() as stack:

        def connect(url):
            connection = ConnectionHandler({"default": databases.at(url)})["default"]
            stack.enter_context(closing(connection)).ensure_connection()
            return connection

        yield connect


def show(connection, *names):
    return [connection.connection.execute(f"SHOW {name}").fetchone()[0] for name in names]


def with_options(url, **settings):
    return f"{url}?options=" + quote(" ".join(f"-c {name}={value}" for name, value in settings.items()))


def set_default(url, setting):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {connection.info.dbname} SET {setting}")


def test_the_urls_options_and_ours_both_apply(url, connect):
    set_default(url, "synchronous_commit = off")
    connection = connect(with_options(url, statement_timeout="7s", tcp_keepalives_idle=9))
    names = "statement_timeout", "tcp_keepalives_idle", "synchronous_commit", "jit"
    assert show(connection, *names) == ["7s", "9", "on", "off"]


@pytest.mark.parametrize(("chosen", "in_force"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_commits_can_be_made_safer_but_not_less_safe(url, connect, chosen, in_force):
    assert show(connect(with_options(url, synchronous_commit=chosen)), "synchronous_commit") == [in_force]


def test_writers_through_pgbouncer_on_a_database_that_defaults_to_repeatable_read(url, new_installation):
    set_default(url, "default_transaction_isolation = 'repeatable read'")
    with pgbouncer.pooling(conftest.POSTGRES) as port:
        direct = {"DATABASE_URL": url, "MEMDOCKET_KEYRING_URL": conftest.POSTGRES.new_database()}
        pooled = {
            name: each.replace(f":{conftest.POSTGRES.port}/", f":{port}/") for name, each in direct.items()
        }
        installation = new_installation(**pooled).start("--no-worker")
        admin = installation.client("ops", role="admin")
        admin.admit("Ida Lund rows.")
        with ThreadPoolExecutor(6) as pool:  # documents share no commit, so they meet at the tenant's lock
            replies = pool.map(lambda number: admin.post("/documents", text=f"Page {number}."), range(18))
            assert {each.status_code for each in replies} == {201}
        assert admin.post("/erasures", subject="Ida Lund").status_code == 201
        assert admin.http.get(f"{installation.url}/readyz").status_code == 200
        installation.run("verify", "--deep")


def test_of_several_hosts_the_one_that_answers_is_used(url, new_installation):
    several = url.replace("@", f"@127.0.0.1:{free_port()},[::1]:{free_port()},")
    assert "default" in new_installation(DATABASE_URL=several).run("tenant", "list").stdout


def test_of_several_hosts_none_is_used_that_cannot_write(url, connect):
    set_default(url, "default_transaction_read_only = on")
    with pytest.raises(OperationalError, match="read-only"):
        connect(url.replace("@", f"@127.0.0.1:{free_port()},"))


def test_a_read_only_database_is_not_ready(installed):
    space.require("default")
    sql.query("SET default_transaction_read_only = on")
    with closing(connections["default"]), pytest.raises(OperationalError, match="read-only"):
        space.require("default")


def test_the_timeouts_come_to_under_a_minute(url, connect):
    idle, interval, count, unanswered, frozen = show(
        connect(url),
        *("tcp_keepalives_idle", "tcp_keepalives_interval", "tcp_keepalives_count", "tcp_user_timeout"),
        "idle_in_transaction_session_timeout",
    )
    waits = int(idle) + int(interval) * int(count), int(unanswered) / 1000, int(frozen.removesuffix("s"))
    assert all(0 < seconds < 60 for seconds in waits)


def vanish(connection):
    """Its socket drops every packet from now on, as a host without power does."""
    drop_all = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))  # BPF: return 0
    with socket.fromfd(connection.connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as own:
        own.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 0)
        own.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, struct.pack("HP", 1, ctypes.addressof(drop_all)))


def wait_for_lock(url):
    with psycopg.connect(url, autocommit=True, options="-c lock_timeout=59s") as other:
        other.execute("SELECT pg_advisory_lock(1)")


def test_a_vanished_host_loses_its_locks(url, connect):
    hasty = with_options(url, tcp_keepalives_idle=1, tcp_keepalives_interval=1, tcp_user_timeout=2000)
    holder = connect(url if LONG else hasty)
    holder.connection.execute("SELECT pg_advisory_lock(1)")  # outside a transaction, so only TCP can end it
    vanish(holder)
    wait_for_lock(url)


def test_a_frozen_process_loses_its_locks(url, connect):
    holder = connect(url if LONG else with_options(url, idle_in_transaction_session_timeout=200))
    holder.connection.execute("BEGIN; SELECT pg_advisory_xact_lock(1)")
    wait_for_lock(url)


def test_a_snapshot_may_pause_for_as_long_as_it_likes(installed):
    with transactions.snapshot():
        assert sql.query("SHOW idle_in_transaction_session_timeout") == [("0",)]
    assert sql.query("SHOW idle_in_transaction_session_timeout") == [("45s",)]
