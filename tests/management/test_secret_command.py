"""A master secret that a command fetches."""

import base64
import os
import shlex
import sys
import time

import pytest

from governance import master_secret
from governance.errors import Invalid, Unavailable
from tests.support.ports import free_port

RAW = bytes(range(64))
SECRET = base64.b64encode(RAW).decode()
COMMAND = "MEMDOCKET_MASTER_SECRET_COMMAND"


@pytest.fixture
def fetch(monkeypatch):
    def fetch(command):
        monkeypatch.setenv(COMMAND, command)
        return master_secret.configured()

    return fetch


def test_a_secret_that_is_wrapped_over_lines_is_the_same_secret(fetch):
    secret = fetch(rf"printf '\357\273\277{SECRET[:64]}\r\n{SECRET[64:]}\r\n' | cat")
    assert (secret.raw, secret.in_home, SECRET in repr(secret)) == (RAW, False, False)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-such-vault read", "status 127.*not found"),
        (f"echo {SECRET}; echo Denied for {SECRET} >&2; exit 3", r"status 3\. Denied for \[hidden\]"),
        ("cat", "printed no secret"),
        (f"""echo '{{"SecretString": "{SECRET}"}}'""", "with nothing around it"),
        ("echo c2hvcnQ=", "at least 32 bytes"),
    ],
)
def test_a_failure_names_the_variable_and_the_cause_but_not_the_secret(fetch, command, cause):
    with pytest.raises(Unavailable, match=f"{COMMAND}.*{cause}") as failure:
        fetch(command)
    assert SECRET[:20] not in failure.value.message


def test_a_command_that_hangs_is_ended_with_its_children(fetch, monkeypatch, tmp_path):
    monkeypatch.setattr(master_secret, "COMMAND_SECONDS", 0.2)
    with pytest.raises(Unavailable, match="did not finish"):
        fetch(f"(sleep 1; touch {tmp_path}/late) & wait")
    time.sleep(1.2)
    assert not (tmp_path / "late").exists()


def test_a_command_beside_a_value_is_refused(fetch, monkeypatch):
    monkeypatch.setenv("MEMDOCKET_MASTER_SECRET", SECRET)
    with pytest.raises(Invalid, match="both set"):
        fetch(f"echo {SECRET}")


_READ = """
import boto3, sys
vault = boto3.client("secretsmanager", endpoint_url=sys.argv[1])
print(vault.get_secret_value(SecretId=sys.argv[2])["SecretString"])
"""


@pytest.fixture
def vault(monkeypatch):
    """moto's Secrets Manager on loopback, and an environment that leads boto3 nowhere else."""
    from moto.server import ThreadedMotoServer

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    port = free_port()
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{port}"
    server.stop()


def test_the_secret_moves_from_the_home_into_a_vault(vault, new_installation, tmp_path):
    import boto3

    boto3.client("secretsmanager", endpoint_url=vault).create_secret(Name="memdocket", SecretString=SECRET)
    site = new_installation()
    site.run("backup", "monday", "--keyring", "keys")
    read = shlex.join([sys.executable, "-c", _READ, vault]) + " "

    site.environment["MEMDOCKET_NEW_MASTER_SECRET_COMMAND"] = read + "misspelt"
    assert "ResourceNotFoundException" in site.run("rotate-master-secret", check=False).stderr
    site.environment["MEMDOCKET_NEW_MASTER_SECRET_COMMAND"] = read + "memdocket"
    done = site.run("rotate-master-secret")
    assert SECRET not in done.stdout + done.stderr

    lost_host = new_installation(**{COMMAND: read + "memdocket"})
    assert "Restored" in lost_host.run("restore", "monday").stdout
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert [file for file in files if file.name == "master.secret"] == [site.home / "master.secret"]
    assert [file for file in files if any(form in file.read_bytes() for form in (RAW, SECRET.encode()))] == []
