"""The record of reads through a stop, a backup and a restore."""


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
