"""The record of reads through a stop, a backup and a restore."""

import pytest

from tests import conftest
from tests.management.scripts import run_script

ERASING_BESIDE_A_DAMAGED_FILE = """
from dataclasses import replace
from django.db import connections
from governance import home
from governance.actions import erase, install, write
from governance.queries import actors
from governance.queries.closure import Target
install.open_installation()
by = {"actor": actors.operator("default")}
write.write([{"text": "Pia Norr rows."}], actor=replace(by["actor"], name="crm"))
connections.close_all()
(home.folder() / "reads.sqlite3").write_bytes(b"damaged " * 1000)
print(erase.erase(Target(subject="Pia Norr"), **by).erasure.status)
"""


def readers(auditor):
    return [read["actor"] for read in auditor.items("/reads")]


def test_it_survives_a_stop_a_lost_host_and_the_restore_of_an_older_backup(new_installation, tmp_path):
    site, spare = new_installation(), new_installation()
    crm, auditor = site.client("crm"), site.client("audit", role="auditor")
    site.start("--no-worker")
    memory = crm.admit("Pia Norr rows.")
    crm.get(f"/memories/{memory}")
    site.process.terminate()
    site.process.wait()
    site.run("backup", tmp_path / "backup")
    site.run("export", tmp_path / "all.jsonl")

    site.run("restore", tmp_path / "backup", "--replace")
    site.start("--no-worker")
    exporter, reader = readers(auditor)
    assert (exporter.startswith("cli:"), reader) == (True, "crm")

    spare.run("restore", tmp_path / "backup")
    assert readers(spare.start("--no-worker").client("audit", role="auditor")) == ["crm"]


@pytest.mark.skipif(bool(conftest.POSTGRES), reason="only SQLite keeps it in a file")
def test_a_damaged_file_holds_up_no_erasure_and_is_named_at_the_next_start(new_installation):
    site = new_installation()
    assert run_script(site, ERASING_BESIDE_A_DAMAGED_FILE).stdout == "certified\n"
    assert "reads.sqlite3: file is not a database" in site.run("verify", check=False).stderr
    (site.home / "reads.sqlite3").unlink()
    site.run("verify", "--deep")
