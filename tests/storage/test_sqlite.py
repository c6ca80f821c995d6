"""On SQLite, whatever writes holds the file lock until it has committed."""

import fcntl
from contextlib import suppress

import pytest
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.test import Client

from governance import home
from tests import conftest
from tests.support.world import PASSWORD

pytestmark = pytest.mark.skipif(conftest.POSTGRES is not None, reason="only SQLite has the file lock")


def is_locked():
    with (home.folder() / "default.lock").open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.fixture
def writes(world):
    """Each write and commit that SQLite itself sees, and whether the lock was held then."""
    seen = []

    def note(statement):
        if statement.startswith(("INSERT", "UPDATE", "DELETE", "COMMIT")):
            seen.append((statement, is_locked()))

    connection.connection.set_trace_callback(note)
    yield seen
    connection.connection.set_trace_callback(None)


def test_sessions_and_sign_ins_take_the_lock(world, crm, writes):
    client, user = Client(), world.user("reviewer", PASSWORD)
    for password in ("wrong", "wrong", PASSWORD):
        client.post("/sign-in/", {"username": user.username, "password": password})
    client.post("/sign-out/")
    call_command("clearsessions")
    crm.admit("Ida Lund rows.")
    for table in ("django_session", "axes_accessattempt", 'UPDATE "auth_user"', "governance_memory"):
        assert any(table in statement for statement, _ in writes), table
    assert [statement for statement, locked in writes if not locked] == []
    assert not is_locked()


def test_a_write_that_returns_rows_keeps_the_lock_until_they_are_read(world):
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO auth_group (name) VALUES (%s) RETURNING id", [world.name])
        assert is_locked()
    assert not is_locked()
    Group.objects.filter(name=world.name).delete()


def test_a_failure_releases_the_lock(world):
    with suppress(IntegrityError):
        Group.objects.create(name=None)
    assert not is_locked()
    with suppress(IntegrityError), transaction.atomic():
        Group.objects.create(name=None)
    assert not is_locked()
    with transaction.atomic():
        connection.close()
    assert not is_locked()
