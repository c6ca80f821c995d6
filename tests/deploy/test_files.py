"""No container engine or service manager runs here. The files are linted, and their commands run bare."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import psycopg
import pytest
import yaml

from tests.support.distributions import ROOT
from tests.support.installation import COMMAND, Installation
from tests.support.postgres import Postgres
from tests.support.waiting import wait_until

DEPLOY = ROOT / "deploy"
DOCKERFILE = (ROOT / "Dockerfile").read_text()
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
UNIT = (DEPLOY / "memdocket.service").read_text()
PATH = f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"


def run(*command, **environment):
    environment = os.environ | {"PATH": PATH} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def succeeds(*command, **environment):
    done = run(*command, **environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def deployed(tmp_path):
    folder = shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=shutil.ignore_patterns("secrets*"))
    succeeds(folder / "make-secrets")
    return folder


def test_the_dockerfile_and_the_compose_file_pass_their_linters():
    succeeds("hadolint", ROOT / "Dockerfile")
    succeeds("check-jsonschema", "--builtin-schema", "vendor.compose-spec", DEPLOY / "compose.yaml")


def test_systemd_accepts_the_unit(tmp_path):
    (unit := tmp_path / "memdocket.service").write_text(
        UNIT.replace("/opt/memdocket/bin", str(COMMAND.parent))
    )
    assert "memdocket.service" not in succeeds("systemd-analyze", "verify", unit)  # a typo only warns


def test_nothing_runs_as_root_or_listens_beyond_the_host():
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.M) == ["10001:10001"]
    assert re.findall(r"^User=(.*)", UNIT, re.M) == ["memdocket"]
    for service in COMPOSE["services"].values():
        assert service.get("user") == (None if "build" in service else "postgres")
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))


def test_secrets_are_private_and_never_replaced(deployed):
    made = {file: file.read_text() for file in (deployed / "secrets").iterdir()}
    assert made.keys() == {deployed / each["file"] for each in COMPOSE["secrets"].values()}
    assert (deployed / "secrets").stat().st_mode & 0o777 == 0o700
    assert "exists" in run(deployed / "make-secrets").stderr
    assert {file: file.read_text() for file in made} == made


def mounted_secrets(deployed, service):
    """The service's variables that name a secret, with the file that Compose would mount there."""
    service = COMPOSE["services"][service]
    mounts = [{"source": s, "target": s} if isinstance(s, str) else s for s in service["secrets"]]
    files = {
        f"/run/secrets/{m['target']}": deployed / COMPOSE["secrets"][m["source"]]["file"] for m in mounts
    }
    return {name: str(files[path]) for name, path in service["environment"].items() if name.endswith("_FILE")}


def start_cluster(stack, deployed, service):
    cluster = stack.enter_context(Postgres(durable=False))
    first = f"postgresql://memdocket@127.0.0.1:{cluster.port}/postgres"
    script = (deployed / "create-database.sql").read_text()
    # The test cluster's superuser has the name that the script gives the owner.
    (renamed := deployed / "renamed.sql").write_text(re.sub("(ROLE|OWNER) memdocket", r"\1 owner", script))
    succeeds(
        "psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", renamed, first, **mounted_secrets(deployed, service)
    )
    rules = cluster.folder / "data/pg_hba.conf"
    rules.write_text(f"host all owner 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
    with psycopg.connect(first) as connection:
        connection.execute("SELECT pg_reload_conf()")
    check = COMPOSE["services"][service]["healthcheck"]["test"][1:]
    succeeds(*(word.replace("5432", str(cluster.port)) for word in check))
    url = deployed / f"secrets/{service}_url"
    here = url.read_text().replace(f"@{service}:5432", f"@127.0.0.1:{cluster.port}")
    url.write_text(here.replace("//memdocket:", "//owner:"))


def serve(site, command, output):
    site.process = subprocess.Popen(
        command,
        env=site.environment,
        cwd=site.home.parent,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )

    def answers():
        assert site.process.poll() is None
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{site.url}/healthz", trust_env=False).is_success

    wait_until(answers, 180)


def test_the_images_commands_run_on_the_compose_files_settings(deployed, tmp_path):
    settings = mounted_secrets(deployed, "memdocket") | {"MEMDOCKET_PUBLIC_URL": "https://memdocket.example"}
    site = Installation(tmp_path / "home", PATH=PATH, **settings)
    here = DOCKERFILE.replace("0.0.0.0", "127.0.0.1").replace("8000", str(site.port))
    health, command = map(json.loads, re.findall(r"CMD (\[.*)", here))
    (keys := tmp_path / "keys").mkdir()
    with contextlib.ExitStack() as stack:
        for service in ("database", "keyring"):
            start_cluster(stack, deployed, service)
        assert run(*health).returncode
        log, terminal = os.openpty()  # as under `docker run -t`
        for callback in ((os.close, log), (os.close, terminal), (site.kill,)):
            stack.callback(*callback)
        serve(site, command, terminal)
        succeeds(*health)
        admin = site.client("ops", role="admin")
        admin.admit("Ines Duarte lives in Porto.")
        site.run("backup", tmp_path / "backups/first", "--keyring", keys)
        before = set(keys.iterdir())
        assert admin.post("/erasures", subject="Ines Duarte").json()["certificate"]
        assert set(keys.iterdir()) != before
        assert not [*site.home.glob("*.sqlite3"), *tmp_path.rglob("master.secret")]
        site.process.terminate()
        assert site.process.wait(60) == 0
        os.write(terminal, b"end")
        assert b"password" not in os.read(log, 65536)


def test_the_units_command_runs_on_its_settings(tmp_path):
    (tmp_path / "master.secret").write_text(succeeds("openssl", "rand", "-base64", "32"))
    lines = (DEPLOY / "memdocket.env").read_text().replace("/etc/memdocket", str(tmp_path))
    settings = dict(re.findall(r"^(\w+)=(.*)", lines.replace("/var/lib", str(tmp_path)), re.M))
    site = Installation(settings["MEMDOCKET_HOME"], **settings)
    [line] = re.findall(r"^ExecStart=/opt/memdocket/bin/(.*)", UNIT.replace("8000", str(site.port)), re.M)
    program, *arguments = shlex.split(line)
    try:
        with site.log.open("w") as journal:
            serve(site, [Path(sys.executable).with_name(program), *arguments], journal)
        link = site.run("user", "password", "admin").stdout.strip()
        assert link.startswith("https://memdocket.example.com/")
        assert link.rsplit("/", 3)[0] not in site.log.read_text()
        assert not (site.home / "master.secret").exists()
    finally:
        site.kill()
