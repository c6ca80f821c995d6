"""With the keyring on PostgreSQL, a destroyed key is in none of its database's files."""

import json
import os
import subprocess
import sys

import psycopg
import pytest

from tests import conftest
from tests.actions.erase.helpers import HER, erase
from tests.actions.erase.test_recovery import run_python

pytestmark = pytest.mark.skipif(not conftest.POSTGRES, reason="needs TEST_DATABASE=postgres")
DIVIDE = "from governance.storage import key_partitions as each; each.KEYS_EACH = 100; each.divide()"
PARTITIONS = "SELECT DISTINCT tableoid, pg_relation_filenode(tableoid) FROM governance_recordkey"


@pytest.fixture
def site(new_installation):
    url = conftest.POSTGRES.new_database()
    installation = new_installation(MEMDOCKET_KEYRING_URL=url).start("--no-worker")
    crm, admin = installation.client("crm"), installation.client("ops", role="admin")
    crm.write_all([{"text": f"locker {n}", "key": f"hers/{n}", "subjects": [HER]} for n in range(150)])
    crm.write_all([{"text": f"shelf {n}", "key": f"other/{n}", "scope": "depot"} for n in range(400)])
    assert run_python(installation, DIVIDE) == 0
    with psycopg.connect(url, autocommit=True) as ring:
        yield installation, admin, ring, url


def keys(ring):
    return dict(ring.execute("SELECT id, wrapped FROM governance_recordkey"))


def in_files(ring, wrapped):
    """Heap, TOAST, indexes and catalogs: all that is in the database's folder."""
    ring.execute("CHECKPOINT")
    [(oid,)] = ring.execute("SELECT oid FROM pg_database WHERE datname = current_database()")
    files = b"".join(each.read_bytes() for each in (conftest.POSTGRES.folder / f"data/base/{oid}").iterdir())
    return {key for key, value in wrapped.items() if value[13:45] in files}


def test_only_the_partitions_with_destroyed_keys_are_rewritten_and_none_keeps_one(site, tmp_path):
    installation, admin, ring, url = site
    ring.execute("ANALYZE")  # which would copy a sample of the keys into pg_statistic
    before, files = keys(ring), set(ring.execute(PARTITIONS))
    assert in_files(ring, before) == set(before)
    with psycopg.connect(url) as backup:  # its snapshot is older than the rewrite
        backup.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        backup.execute("SELECT * FROM governance_keyring")
        body = erase(admin, HER)
        assert set(keys(backup)) >= set(before)
    after = keys(ring)
    destroyed = {key: before[key] for key in before if not after[key]}
    assert len(destroyed) >= body["counts"]["keys_destroyed"] - 1 > 150
    assert in_files(ring, destroyed) == set()
    assert len(files & set(ring.execute(PARTITIONS))) >= 3
    assert "write-ahead log of the keyring's" in json.dumps(body["survives"])
    installation.run("verify", "--deep")


def test_a_new_master_secret_leaves_no_key_under_the_old_one(site):
    installation, _, ring, _ = site
    ring.execute("ANALYZE")
    before = {key: wrapped for key, wrapped in keys(ring).items() if wrapped}
    assert in_files(ring, before) == set(before)
    installation.run("rotate-master-secret")
    assert in_files(ring, before) == set()


def test_a_long_read_delays_the_certificate_and_no_write(site):
    installation, admin, ring, url = site
    before = keys(ring)
    with psycopg.connect(url) as backup:
        keys(backup)
        reply = admin.post("/erasures", subject=HER).json()
        assert (reply["code"], admin.items("/certificates")) == ("journal_busy", [])
        assert run_python(installation, DIVIDE.replace("100", "5")) == 0
        admin.admit("The van is green.", scope="garage")
    assert admin.post(f"/erasures/{reply['erasure']}/resume").json()["status"] == "certified"
    after = keys(ring)
    assert in_files(ring, {key: before[key] for key in before if not after[key]}) == set()


def test_the_upgrade_keeps_the_keys_and_leaves_no_copy_of_a_destroyed_one(new_installation):
    url = conftest.POSTGRES.new_database()
    environment = new_installation(MEMDOCKET_KEYRING_URL=url).environment
    environment |= {"DJANGO_SETTINGS_MODULE": "review.project.settings"}

    def migrate(name):
        code = "import django; django.setup(); from governance.storage import schemas"
        code += f"; schemas.migrate('keyring', ['governance.{name}'])"
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)

    migrate("0003_filters")
    before = {key: os.urandom(60) for key in range(50)}
    with psycopg.connect(url, autocommit=True) as ring:
        ring.cursor().executemany("INSERT INTO governance_recordkey VALUES (%s, %s)", before.items())
        ring.execute("ANALYZE governance_recordkey")
        ring.execute("UPDATE governance_recordkey SET wrapped = '' WHERE id >= 10")
        assert in_files(ring, before) == set(before)
        migrate("0008_confirmed_erasures")
        assert keys(ring) == {key: before[key] if key < 10 else b"" for key in before}
        assert in_files(ring, before) == set(range(10))
