"""`memdocket-client` as it is installed, and the examples that use it."""

import ast
import os
import re
import subprocess
import sys
import venv

import pytest

from tests.support.light_client import SOURCE, unpacked, wheel_of

ROOT = SOURCE.parents[1]
NO_TELEMETRY = {"LANGSMITH_TRACING": "false", "LANGSMITH_TRACING_V2": "false", "DO_NOT_TRACK": "1"}
OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | NO_TELEMETRY


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    return unpacked(tmp_path_factory.mktemp("wheel"))


def runs_as_its_comments_say(python, name, site, folder, **environment):
    example = ROOT / "examples" / name
    environment |= {"MEMDOCKET_URL": site.url, "MEMDOCKET_TOKEN": site.token("assistant")}
    printed = subprocess.check_output([python, example], env=OUTSIDE | environment, cwd=folder, text=True)
    promised = re.findall(r"print\(.*\)  # (.+)", example.read_text("utf-8"))
    assert promised
    assert [line for line in printed.splitlines() if line in promised] == promised, printed


def test_the_two_wheels_share_no_file_and_no_command(shipped, tmp_path):
    ours = {path.name for path in shipped.iterdir()}
    with wheel_of(ROOT, tmp_path) as server:
        assert ours.isdisjoint(name.partition("/")[0] for name in server.namelist())
    assert not list(shipped.glob("*.dist-info/entry_points.txt"))
    assert (shipped / "memdocket" / "py.typed").exists()


def test_it_ships_all_of_its_source_and_imports_nothing_of_the_server(shipped):
    files = {path.relative_to(shipped / "memdocket") for path in shipped.rglob("*.py")}
    assert files == {path.relative_to(SOURCE) for path in SOURCE.rglob("*.py") if path.name != "witness.py"}
    for file in files:
        nodes = list(ast.walk(ast.parse((SOURCE / file).read_text("utf-8"))))
        names = [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
        names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        assert {name.partition(".")[0] for name in names}.isdisjoint({"governance", "review", "django"}), file


def test_the_mcp_host_runs(shipped, site, tmp_path):
    runs_as_its_comments_say(sys.executable, "mcp_host.py", site, tmp_path, PYTHONPATH=str(shipped))


def test_an_empty_environment_gets_no_django_and_runs_the_langgraph_agent(site, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv" / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    options = ["--quiet", "--no-compile", "--constraint", "constraints.txt"]
    subprocess.run(
        [*pip, "install", *options, "./governance/clients[langgraph]"], env=OUTSIDE, cwd=ROOT, check=True
    )
    installed = {path.name.partition("-")[0].lower() for path in tmp_path.glob("venv/lib/*/*/*.dist-info")}
    assert {"memdocket_client", "langgraph"} <= installed
    assert installed.isdisjoint({"django", "torch", "memdocket"})
    runs_as_its_comments_say(python, "langgraph_agent.py", site, tmp_path)
