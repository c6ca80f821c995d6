"""What of release 1 needs no database: its migrations and its certificate."""

import hashlib
import json
import subprocess
from pathlib import Path

from governance import migrations
from tests.releases.recorded import FILES, RECORD, lost
from tests.support.installation import COMMAND


def test_the_migrations_of_release_1_are_unedited():
    """Databases in use have run them already, so an edit would reach only new ones."""
    folder = Path(migrations.__file__).parent
    found = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in RECORD["migrations"]}
    assert found == RECORD["migrations"]


def as_a_stranger(certificate, folder):
    given = [f"--{name.replace('_', '-')}={value}" for name, value in RECORD["certificate"].items()]
    command = [COMMAND, "verify-certificate", certificate, *given]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_stranger_verifies_the_certificate(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMDOCKET_HOME", str(tmp_path / "nowhere"))
    done = as_a_stranger(FILES / "certificate.json", tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1:]) == (0, ["It is about the name given."]), (
        done.stderr
    )
    altered = json.loads((FILES / "certificate.json").read_text())
    altered["body"]["counts"]["memories"] += 1
    (tmp_path / "altered.json").write_text(json.dumps(altered))
    assert "does not verify" in as_a_stranger("altered.json", tmp_path).stderr


def test_the_comparison_allows_added_fields_and_nothing_else():
    recorded = {"a": [{"b": None}]}
    assert lost(recorded, {"a": [{"b": None, "c": 1}], "d": 2}) == []
    for changed in ({}, {"a": []}, {"a": [{}]}, {"a": [{"b": 0}]}, {"a": [{"b": None}] * 2}):
        assert lost(recorded, changed), changed
