"""Backup and restore, through the real commands. One history serves every test, which gets its own copy."""

import gzip
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import psycopg
import pytest

from governance.models.index import INDEX_TABLES
from tests import conftest
from tests.actions.erase.helpers import HER, HIS, erase, read, spread_her_around
from tests.management import later_release
from tests.support.api import Api, codes
from tests.support.installation import Installation
from tests.support.postgres import Postgres, _programs

ERASING_BETWEEN_THE_PARTS = """
import os, sys, django
os.environ["DJANGO_SETTINGS_MODULE"] = "review.project.settings"
django.setup()
from pathlib import Path
from governance.actions import backup, erase
from governance.queries import actors, closure
from governance.storage import key_backup
copy = key_backup.move_to
def erase_then_copy(folder):
    erase.erase(closure.Target(subject="Tomas Brandt"), actor=actors.operator("default"))
    copy(folder)
key_backup.move_to = erase_then_copy
backup.back_up(Path(sys.argv[1]))
"""


def storage():
    if not conftest.POSTGRES:
        return {}
    return {name: conftest.POSTGRES.new_database() for name in ("DATABASE_URL", "MEMDOCKET_KEYRING_URL")}


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """A backup of a running server. Then more writes, a new signing key, and two erasures."""
    folder = tmp_path_factory.mktemp("past")
    live = Installation(folder / "home", **storage())
    try:
        live.start()
        crm, admin = live.client("crm"), live.client("ops", role="admin")
        citing, quoting = spread_her_around(crm, live.client("chat"), admin)
        twice = crm.admit("Mira Voss sings.", evidence=f"{HER} is away. Tomas Brandt rows. Mira Voss sings.")
        live.run("backup", folder / "backup", "--keyring", folder / "vault")
        shutil.copytree(folder / "vault", folder / "keys")  # a copy that no erasure reaches
        later = crm.admit("Pavel Orlov paints.", evidence=f"{HER} keeps bees. Pavel Orlov paints.")
        live.run("rotate-signing-key")
        admin.post(f"/erasures/{admin.items('/erasures')[0]['id']}/approve").raise_for_status()
        script = [sys.executable, "-c", ERASING_BETWEEN_THE_PARTS, folder / "straddling"]
        subprocess.run(script, env=live.environment, check=True)
        live.run("backup", folder / "erasures", "--erasures-only")
        in_use = live.run("restore", folder / "backup", "--replace", check=False).stderr
        found = SimpleNamespace(live=live, folder=folder, token=admin.token, later=later, in_use=in_use)
        found.evidence = {each: read(admin, each)["evidence"] for each in (citing, quoting, twice)}
        assert all(each.startswith("[redacted] ") for each in found.evidence.values())
        found.certificates = admin.items("/certificates")
        found.checkpoint = admin.get("/ledger/checkpoint").text
    finally:
        live.kill()
    (folder / "vault").rename(folder / "latest")  # or each copy of the installation would write to it
    found.straddling = (folder / "straddling", "--keyring", folder / "latest")
    found.old = (folder / "backup", "--keyring", folder / "keys")
    return found


@pytest.fixture
def empty(new_installation):
    return new_installation(**storage())


@pytest.fixture
def present(past, new_installation):
    """The installation as it was last."""
    copies = {}
    for name in ("DATABASE_URL", "MEMDOCKET_KEYRING_URL") if conftest.POSTGRES else ():
        server, _, database = past.live.environment[name].rpartition("/")
        copies[name] = f"{server}/{(copy := f'copy{os.urandom(4).hex()}')}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {copy} TEMPLATE {database}")
    made = new_installation(**copies)
    shutil.copytree(past.live.home, made.home)
    return made


def refusal(installation, *arguments):
    done = installation.run(*arguments, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stdout + done.stderr
    return done.stderr


def assert_erased_again(installation, past):
    admin = Api(past.token, installation.start().url)
    assert admin.items("/certificates") == past.certificates
    assert {each: read(admin, each)["evidence"] for each in past.evidence} == past.evidence
    assert not re.search("quarrie|brandt", admin.get("/export").raise_for_status().text.lower())
    assert codes(admin.write(f"{HER} is back.")) == ["previously_erased"]
    assert [each["text"] for each in admin.items("/memories", q="bookshop")] == [HIS]
    [restart] = admin.items("/events", type="log_restarted")
    assert restart["data"]["last_checkpoint"].split("\n")[0] == past.checkpoint.split("\n")[0]
    assert admin.get("/ledger/checkpoint").text.split("\n")[0] == restart["data"]["origin"]
    admin.admit("Ida Lund plays chess.")
    erase(admin, "Noor Sato")
    installation.run("tenant", "create", "afterwards")
    installation.run("verify", "--deep")
    return admin


def test_older_data_beside_the_live_keyring_is_erased_again(past, present):
    assert "--replace" in refusal(present, "restore", past.folder / "backup")
    assert "carried out again: 2" in present.run("restore", past.folder / "backup", "--replace").stdout
    assert assert_erased_again(present, past).get(f"/memories/{past.later}").status_code == 404


def test_erasure_records_bring_an_old_copy_of_the_keys_up_to_date(past, empty):
    assert "Name its backup with --keyring" in refusal(empty, "restore", past.folder / "backup")
    empty.run("restore", *past.old, "--erasures", past.folder / "erasures")
    assert_erased_again(empty, past)


def test_a_lost_host_is_restored_from_the_first_backup_and_the_latest_keys(past, empty):
    restored = empty.run("restore", past.folder / "backup", "--keyring", past.folder / "latest")
    assert "carried out again: 2" in restored.stdout
    assert_erased_again(empty, past)


def test_an_old_copy_of_the_keys_takes_no_later_data(past, empty):
    empty.run("restore", *past.old)
    assert "older than the data" in refusal(empty, "restore", past.folder / "straddling", "--replace")
    empty.run("verify", "--deep")
    assert "insulin" in empty.run("export", "-").stdout


def test_an_erasure_between_data_and_keyring_is_carried_out_on_sqlite_whatever_the_origin(
    past, new_installation
):
    target = new_installation(DATABASE_URL="")
    restored = target.run("restore", *past.straddling)
    assert "carried out again: 1" in restored.stdout
    assert_erased_again(target, past)


@pytest.fixture
def postgres():
    with Postgres() as own:
        yield own


@pytest.mark.skipif(conftest.POSTGRES is not None, reason="starts from SQLite")
def test_a_backup_goes_from_sqlite_to_postgresql_and_back(past, new_installation, postgres, tmp_path):
    names, backup = ("DATABASE_URL", "MEMDOCKET_KEYRING_URL"), past.folder / "straddling"
    keys = ("--keyring", past.folder / "latest")
    for step, on_postgres in enumerate((True, False)):
        target = new_installation(**{name: postgres.new_database() if on_postgres else "" for name in names})
        target.run("restore", backup, *(() if step else keys))
        assert bool(list(target.home.glob("*.sqlite3"))) != on_postgres
        target.run("verify", "--deep")
        target.run("backup", backup := tmp_path / f"backup{step}")
    for table in ("source", "token"):
        assert rows_in(backup, table) == rows_in(past.folder / "straddling", table)
    events = rows_in(past.folder / "straddling", "event")
    assert rows_in(backup, "event")[: len(events)] == events
    admin = Api(past.token, target.start("--no-worker").url)
    assert admin.items("/certificates") == past.certificates
    assert {each: read(admin, each)["evidence"] for each in past.evidence} == past.evidence
    assert [each["text"] for each in admin.items("/memories", q="bookshop")] == [HIS]


def rows_in(backup, table, part="data"):
    with gzip.open(backup / part / f"governance_{table}.jsonl.gz") as lines:
        names, *rows = map(json.loads, lines)
    return [dict(zip(names, row, strict=True)) for row in rows]


def assert_migrated(installation, backup):
    installation.run("backup", backup, "--keyring", keys := backup.with_suffix(".keys"))
    sources = {row["name"]: row["shouted"] for row in rows_in(backup, "source")}
    assert sources == {"crm": "CRM", "chat": "CHAT", "ops": "OPS"}
    assert {row["algorithm"] for row in rows_in(keys, "signingkey", "1")} == {"ed25519"}


def test_a_later_release_restores_this_ones_backup(past, present, empty, tmp_path):
    later = later_release.make(tmp_path / "release", changing_the_keyring=True)
    this = dict(present.environment)
    present.environment |= later
    present.run("backup", tmp_path / "erasures", "--erasures-only")  # upgrades in place first
    present.run("restore", past.folder / "backup", "--replace")
    assert_migrated(present, tmp_path / "beside-the-keyring")
    present.run("verify", "--deep")

    assert "A later version" in refusal(empty, "restore", tmp_path / "beside-the-keyring")
    assert "A later version" in refusal(empty, "restore", *past.old, "--erasures", tmp_path / "erasures")
    empty.environment |= later
    restored = empty.run("restore", *past.old, "--erasures", tmp_path / "erasures")
    assert "carried out again: 2" in restored.stdout
    assert_migrated(empty, tmp_path / "from-backups")
    empty.run("verify", "--deep")

    present.environment = this
    assert "has changed the keyring" in refusal(present, "restore", past.folder / "backup", "--replace")


def test_going_back_from_an_upgrade_takes_a_restore_and_undoes_no_erasure(past, present, tmp_path):
    this = dict(present.environment)
    present.environment |= later_release.make(tmp_path / "release", changing_the_keyring=False)
    present.run("tenant", "list")
    present.environment = this
    assert "has upgraded the database" in refusal(present, "tenant", "list")
    assert "carried out again: 2" in present.run("restore", past.folder / "backup", "--replace").stdout
    present.run("verify", "--deep")


def test_the_data_holds_no_index_session_key_secret_or_text(past):
    files = {file.name: file.read_bytes() for file in (past.folder / "backup").rglob("*") if file.is_file()}
    assert json.loads(files.pop("manifest.json"))["version"] == 1
    assert "governance_memory.jsonl.gz" in files
    assert not [name for name in files if name.startswith((*INDEX_TABLES, "django_", "governance_recordkey"))]
    everything = b"".join(map(gzip.decompress, files.values()))
    assert (past.live.home / "master.secret").read_bytes().strip() not in everything
    assert b"insulin" not in everything
    assert {file.stat().st_mode & 0o077 for file in past.folder.glob("latest/**/*")} == {0}


def test_nothing_in_use_damaged_or_foreign_is_touched(past, empty, tmp_path):
    assert "Stop every server" in past.in_use
    assert "in use" in refusal(empty, "backup", tmp_path / "new", "--keyring", past.folder / "keys")
    assert not (tmp_path / "new").exists()
    assert "another installation" in refusal(empty, "restore", *past.old, "--replace")
    damaged = shutil.copytree(past.folder / "backup", tmp_path / "damaged")
    os.truncate(damaged / "data/governance_event.jsonl.gz", 100)
    assert "governance_event.jsonl.gz is missing or damaged" in refusal(empty, "restore", damaged)


def test_a_database_that_is_not_its_own_is_left_alone(past, new_installation, tmp_path):
    url, restore = f"sqlite:///{tmp_path / 'shop'}", ("restore", *past.old)
    with closing(sqlite3.connect(tmp_path / "shop", isolation_level=None)) as shop:
        shop.execute("CREATE TABLE django_migrations (id, app, name, applied)")
        shop.execute("INSERT INTO django_migrations VALUES (1, 'shop', '0001_initial', NULL)")
    assert "Another application" in refusal(new_installation(DATABASE_URL=url), *restore, "--replace")
    twice = new_installation(DATABASE_URL=url, MEMDOCKET_KEYRING_URL=url)
    assert "another database" in refusal(twice, "tenant", "list")


@pytest.mark.skipif(not conftest.POSTGRES, reason="needs TEST_DATABASE=postgres")
def test_a_dump_without_the_index_is_finished(past, present):
    url, fresh = present.environment["DATABASE_URL"], conftest.POSTGRES.new_database()
    left_out = [f"--exclude-table-data={table}" for table in (*INDEX_TABLES, "django_session")]
    dump = subprocess.run([_programs() / "pg_dump", "-Fc", *left_out, url], capture_output=True, check=True)
    subprocess.run([_programs() / "pg_restore", "-d", fresh], input=dump.stdout, check=True)
    present.environment["DATABASE_URL"] = fresh
    present.run("restore", "--finish")
    assert_erased_again(present, past)
