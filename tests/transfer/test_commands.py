import json

import pytest
from django.core.management import CommandError, call_command

from tests.transfer.support import SAMPLES, records, texts


def test_a_tenant_moves_to_another_installation(lived_in, server, new_installation, tmp_path):
    auditor, file = lived_in.client("audit", "auditor", url=server.url), tmp_path / "out.jsonl"
    file.write_bytes(auditor.get("/export").content)
    other = new_installation()
    other.run("import", file)
    other.run("verify", "--deep")
    assert other.files_holding("Oriel Vance") == []

    again = other.run("export", "-").stdout.encode()
    [certificate] = [each["certificate"] for each in records(again, "erasure") if each["certificate"]]
    (tmp_path / "certificate.json").write_text(json.dumps(certificate))
    old_key = auditor.get("/keys").json()["keys"][0]["public_key"]
    other.run("verify-certificate", tmp_path / "certificate.json", "--public-key", old_key)

    (tmp_path / "MEMORY.md").write_text("- Ilse Marten keeps goats.")
    assert "line 1: refused (previously_erased)" in other.run("import", tmp_path / "MEMORY.md").stdout


def test_unreadable_rows_fail_the_command_after_the_others_are_in(world, tmp_path, capsys):
    (file := tmp_path / "rows").write_text(
        "text,date\nThe gate is green.,03/04/2026\nThe pump is new.,soon\n"
    )
    with pytest.raises(CommandError, match="1 of 2 rows cannot be read"):
        call_command("import", file, "--tenant", world.name, "--dates", "day-first")
    assert "row 3: invalid (date: must be a whole date" in capsys.readouterr().out
    assert texts(world) == ["The gate is green."]


def test_an_export_file_is_private_and_replaces_nothing(world, tmp_path):
    call_command("import", SAMPLES / "MEMORY.md", "--tenant", world.name)
    call_command("export", file := tmp_path / "out.jsonl", "--tenant", world.name)
    with pytest.raises(CommandError, match="exists already"):
        call_command("export", file, "--tenant", world.name)
    assert (list(tmp_path.iterdir()), file.stat().st_mode & 0o777) == ([file], 0o600)
    assert len(records(file.read_bytes(), "memory")) == 3
