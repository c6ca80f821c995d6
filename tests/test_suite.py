"""The suite's short cuts must hide nothing, and none may reach the product."""

import os
import subprocess
import sys
from pathlib import Path

PASSWORD = "a long enough test password"


def collected(database, *paths):
    listed = subprocess.run(
        [sys.executable, "-m", "pytest", "--collect-only", "-q", "-p", "no:cacheprovider", *paths],
        env=os.environ | {"TEST_DATABASE": database},
        cwd=Path(__file__).parent.parent,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    return [line for line in listed.splitlines() if "::" in line]


def test_the_run_on_postgresql_takes_what_depends_on_the_database():
    repeated = [
        "tests/actions/test_reserve.py",  # through a fixture
        "tests/management/test_commands.py",  # some through an installation of their own
        "tests/faults/test_stopping.py",  # one through a process that it starts
    ]
    once = ["tests/proofs/test_notes.py", "tests/clients/test_client.py", "tests/browser/test_pages.py"]
    assert collected("postgres", *repeated, *once) == collected("sqlite", *repeated)


def test_the_real_command_hashes_a_password_at_full_cost(world, server):
    user = world.user("reviewer", PASSWORD)
    server.run("user", "password", user.username, "--password-stdin", stdin=f"{PASSWORD}!")
    user.refresh_from_db()
    assert user.check_password(f"{PASSWORD}!")
    assert int(user.password.split("$")[1]) >= 600_000
