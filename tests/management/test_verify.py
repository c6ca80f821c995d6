"""`verify`, `verify-certificate` and `rotate-signing-key`, through the real command."""

import json
import sqlite3
from contextlib import closing

from tests.support.installation import Installation


def test_certificates_and_checkpoints_outlive_a_rotation(new_installation, tmp_path):
    installation = new_installation().start("--no-worker")
    admin = installation.client("ops", role="admin")
    admin.admit("Ilse Marten keeps bees.")
    admin.admit("Corvin Hale owns a bookshop.")
    first = admin.post("/erasures", subject="Ilse Marten").json()
    (tmp_path / "checkpoint").write_bytes(
        admin.get("/ledger/checkpoint").text.replace("\n", "\r\n").encode("utf-8-sig")
    )
    printed = installation.run("rotate-signing-key").stdout.strip()
    second = admin.post("/erasures", subject="Corvin Hale").json()
    new, old = admin.get("/keys").json()["keys"]
    assert (first["certificate"]["public_key"], second["certificate"]["public_key"]) == (
        old["public_key"],
        printed,
    )
    assert (
        "checkpoints 2, records" in installation.run("verify", "--deep", "--checkpoint", "checkpoint").stdout
    )

    stranger = Installation(tmp_path / "nowhere")
    (tmp_path / "reply.json").write_text(json.dumps(first))

    def check(key, *options):
        return stranger.run("verify-certificate", "reply.json", "--public-key", key, *options, check=False)

    opening = ("--salt", first["subject_salt"], "--name")
    assert "It is about the name given" in check(old["verifier_key"], *opening, "Ilse Marten").stdout
    for done, cause in [
        (check(old["public_key"], *opening, "Corvin Hale"), "not its subject's"),
        (check(new["public_key"]), "another key"),
        (check("short"), "44 characters"),
    ]:
        assert (done.returncode, cause in done.stderr, done.stderr.count("\n")) == (1, True, 1)
    assert not stranger.home.exists()


def test_damage_is_one_line_and_a_failure(new_installation):
    installation = new_installation(DATABASE_URL="")
    installation.client("crm")
    database = installation.home / "memdocket.sqlite3"
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE governance_trustledger SET wins = 40")
    done = installation.run("verify", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "source crm: its wins are 40, but the ledger says 0" in done.stderr
