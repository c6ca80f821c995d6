"""The command line, from an empty home."""

import base64
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from django.core.management import call_command, get_commands

from review.project import cli
from tests.support.installation import Installation
from tests.support.waiting import wait_until

ROOT = Path(__file__).parent.parent.parent


def fails_with(installation, cause, *arguments, **options):
    done = installation.run(*arguments, check=False, **options)
    assert (done.returncode, len(done.stderr.splitlines()), cause in done.stderr) == (1, 1, True), done.stderr
    return done.stderr


def test_tenants_tokens_users_and_policy(new_installation):
    site = new_installation()
    site.run("tenant", "create", "acme")
    assert site.run("tenant", "list").stdout.split() == ["default", "acme"]
    assert re.fullmatch(r"mdk_\S+\n", site.run("token", "create", "crm", "--tenant", "acme").stdout)
    token = site.run("token", "list", "--tenant", "acme").stdout.split()[0]
    site.run("token", "revoke", token, "--tenant", "acme")
    assert "revoked" in site.run("token", "list", "--tenant", "acme").stdout
    assert "conflict=trust" in site.run("policy", "conflict=trust", "second_admin=true").stdout
    assert "conflict=manual" in site.run("policy", "--tenant", "acme").stdout
    assert "http://" in site.run("user", "create", "robin", "--role", "reviewer").stdout
    assert {file.stat().st_mode & 0o077 for file in [site.home, *site.home.iterdir()]} == {0}

    fails_with(site, "exists already", "tenant", "create", "acme")
    fails_with(site, "no tenant 'nope'", "token", "create", "crm", "--tenant", "nope")
    fails_with(site, "'overwrite'", "policy", "conflict=sometimes")
    fails_with(site, "too short", "user", "password", "robin", "--password-stdin", stdin="short\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("serv", "Did you mean `serve`?"),
        ("flush --no-input", "no command 'flush'"),
        ("--tenant acme token list", "The command comes first"),
        ("serve --prot 1", "memdocket serve: unrecognized arguments: --prot 1."),
        ("token create crm --role boss", "--role: invalid choice: 'boss'"),
        ("verify-certificate lost.json", "required: --public-key. See `memdocket verify-certificate --help`"),
        ("verify-certificate lost.json --public-key x", ": lost.json: No such file or directory"),
    ],
)
def test_a_mistyped_command_gets_one_line_and_makes_no_home(tmp_path, arguments, cause):
    site = Installation(tmp_path / "home")
    fails_with(site, cause, *arguments.split())
    assert not site.home.exists()


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DATABASE_URL", "memdocket.sqlite3"),
        ("DATABASE_URL", "mysql:///memdocket"),
        ("MEMDOCKET_KEYRING_URL", "postgresql://robin:hunter#2@/keys"),
        ("MEMDOCKET_PUBLIC_URL", "memdocket.example.com"),
        ("DATABASE_URL_FILE", "lost"),
        ("MEMDOCKET_MASTER_SECRET_FILE", "lost"),
        ("MEMDOCKET_HOME", __file__),
    ],
)
def test_a_mistake_in_the_environment_gets_one_line_that_names_the_variable(tmp_path, variable, value):
    site = Installation(tmp_path / "home", **{variable: value})
    assert "hunter" not in fails_with(site, f"memdocket tenant: {variable}", "tenant", "list")
    assert not site.home.exists()


def test_a_letter_that_the_terminal_lacks_is_printed_as_an_escape(new_installation, tmp_path):
    file = tmp_path / "notes.md"
    file.write_text("- Zoë rows.", encoding="utf-8")
    printed = new_installation(PYTHONIOENCODING="ascii").run("import", file, "--dry-run").stdout
    assert r"Zo\xeb rows." in printed


def test_the_usage_lists_every_command_and_help_takes_their_names(tmp_path):
    ours = {name.replace("_", "-") for name, app in get_commands().items() if app in ("governance", "review")}
    assert set(cli.COMMANDS) == {*ours, "mcp", "witness"}
    for name in ("verify-certificate", "mcp"):
        assert (
            Installation(tmp_path / "home").run("help", name).stdout.startswith(f"usage: memdocket {name} ")
        )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_checkpoint_verifies_however_it_was_saved(world, admin, tmp_path, capsys, encoding):
    (file := tmp_path / "checkpoint").write_text(
        admin.get("/ledger/checkpoint").text, encoding, newline="\r\n"
    )
    call_command("verify", "--tenant", world.name, "--checkpoint", file)
    assert f"{world.name}: verified." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda home: (home / "master.secret").unlink(), "no master secret"),
        (lambda home: (home / "master.secret").write_bytes(base64.b64encode(bytes(32))), "not the one"),
        (lambda home: [file.unlink() for file in home.glob("keyring.sqlite3*")], "keyring is missing"),
    ],
    ids=["missing secret", "wrong secret", "missing keyring"],
)
def test_parts_that_do_not_belong_together_stop_the_start(new_installation, damage, cause):
    site = new_installation()
    site.run("tenant", "list")
    damage(site.home)
    secrets = [file.read_bytes() for file in site.home.glob("master.secret")]
    fails_with(site, cause, "serve", "--port", site.port)
    assert [file.read_bytes() for file in site.home.glob("master.secret")] == secrets


def test_serve_refuses_a_taken_port_runs_the_worker_and_stops_cleanly(new_installation):
    site = new_installation().start()
    fails_with(site, "Cannot listen", "serve", "--port", site.port)
    assert httpx.get(f"{site.url}/readyz").json() == {"status": "ready"}
    admin = site.client("ops", role="admin")
    admin.admit("brief", ttl_seconds=0.1)
    wait_until(lambda: admin.items("/events", type="expired"))
    site.process.send_signal(signal.SIGTERM)
    assert site.process.wait(60) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(site.process.pid, 0)  # nothing of its process group is left


def test_the_wheel_serves_the_console_and_prints_a_way_in(tmp_path):
    """The wheel is installed outside the checkout; only its dependencies come from this environment."""
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")], check=True)
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(str(Path(httpx.__file__).parent.parent))
    site = Installation(tmp_path / "home", tmp_path / "env/bin/memdocket")
    try:
        printed = site.start("--demo").log.read_text()
        link = site.run("user", "password", "admin").stdout.strip()
        with httpx.Client(base_url=site.url, follow_redirects=True) as browser:
            page = browser.get(link).raise_for_status().text
            assert 'type="password"' in page
            assets = re.findall(r'"(/static/[^"]+)"', page)
            assert {browser.get(asset).status_code for asset in assets} == {200}
        [curl] = re.findall(r"^  (curl .*)$", printed, re.MULTILINE)
        assert "mdk_" not in printed
        shell = site.environment | {"PATH": f"{site.command.parent}:{os.environ['PATH']}"}
        assert b'"admitted"' in subprocess.run(["sh", "-c", curl], env=shell, capture_output=True).stdout
        assert site.client("desk", "--tenant", "demo", role="reviewer").items("/reviews")
        assert site.client("desk", role="reviewer").items("/memories") == []
    finally:
        site.kill()
