"""An erasure on one server reaches the cached signs of another, which is asked nothing meanwhile."""

import base64
import os
import sys
from pathlib import Path

import pytest

from tests import conftest
from tests.support.api import Api
from tests.support.installation import Installation
from tests.support.waiting import wait_until

pytestmark = pytest.mark.skipif(not conftest.POSTGRES, reason="several hosts need PostgreSQL")
ROOT = Path(__file__).parents[2]


@pytest.fixture
def hosts(tmp_path):
    command = tmp_path / "memdocket"
    command.write_text(f"#!{sys.executable}\nfrom tests.support.watched import main\nmain()\n")
    command.chmod(0o700)
    shared = {name: conftest.POSTGRES.new_database() for name in ("DATABASE_URL", "MEMDOCKET_KEYRING_URL")}
    shared |= {"MEMDOCKET_MASTER_SECRET": base64.b64encode(os.urandom(32)).decode(), "PYTHONPATH": str(ROOT)}
    both = [Installation(tmp_path / name, command, **shared) for name in ("busy", "idle")]
    try:
        yield [each.start("--no-worker", "--workers", "1") for each in both]
    finally:
        for each in both:
            each.kill()


def test_an_idle_host_forgets_erased_and_redacted_vectors(hosts):
    busy, idle = hosts
    admin, count = busy.client("ops", role="admin"), idle.home / "signs"
    elsewhere = Api(admin.token, idle.url)

    def keeps(number):
        wait_until(lambda: count.exists() and count.read_text() == str(number))

    def found(query):
        results = elsewhere.post("/recall", query=query).raise_for_status().json()["results"]
        return [(hit["memory"]["text"], hit["why"]["meaning"] is not None) for hit in results]

    admin.write_all([{"text": f"Saw film{n}"} for n in range(110)])
    admin.admit("Ida Berg rows boats.")
    admin.admit("Keeps bees.", evidence="Ida Berg came by. Keeps bees.")
    assert (found("boats"), found("bees")) == ([("Ida Berg rows boats.", True)], [("Keeps bees.", True)])
    keeps(112)
    admin.post("/erasures", subject="Ida Berg").raise_for_status()
    keeps(110)
    assert (found("boats"), found("bees")) == ([], [("Keeps bees.", False)])
