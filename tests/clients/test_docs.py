"""The examples in docs/api.md and docs/mcp.md run, and print what their comments say."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from governance.clients.mcp.cli import TOOL_SETS

DOCS = Path(__file__).parents[2] / "docs"
RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
# What an example prints stands in a comment: on a line of its own in shell, after a print in Python.
PROMISES = {"sh": r"^# (.+)", "python": r"print\(.*\)  # (.+)"}


def page(name):
    return (DOCS / name).read_text("utf-8")


@pytest.mark.parametrize("language", RUNNERS)
@pytest.mark.parametrize("name", ["api.md", "mcp.md"])
def test_examples_print_what_they_promise(site, tmp_path, name, language):
    environment = os.environ | {
        "MEMDOCKET_URL": site.url,
        "MEMDOCKET_TOKEN": site.token("support-bot"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    examples = re.findall(rf"^```{language}\n(.*?)^```", page(name), re.M | re.S)
    assert examples
    for example in examples:
        printed = subprocess.check_output(
            [*RUNNERS[language], example], env=environment, cwd=tmp_path, text=True
        )
        promised = re.findall(PROMISES[language], example, re.M)
        assert promised
        in_order = ".*".join(re.escape(each.replace(" ", "")) for each in promised)
        assert re.search(in_order, printed.replace(" ", ""), re.S), printed


def test_the_docs_list_every_route_and_no_other(server):
    table = "".join(re.findall(r"^\| [a-z ]+ \| `(?:GET|POST) .*", page("api.md"), re.M))
    named = {f"/api/v1{path}" for path in re.findall(r"(/[a-z{}/-]+)`", table)}
    assert named == set(httpx.get(f"{server.url}/api/v1/openapi.json").json()["paths"])


@pytest.mark.parametrize("name", TOOL_SETS)
def test_the_docs_list_each_sets_tools(name):
    [row] = re.findall(rf"^\| `{name}`.*\| (.*) \|$", page("mcp.md"), re.M)
    assert re.findall("`(.+?)`", row) == [tool.name for tool in TOOL_SETS[name]]
