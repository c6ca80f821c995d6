"""The manual's examples run and print what their comments say, and its reference matches the code."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from governance.clients.mcp.cli import TOOL_SETS
from governance.models.review import SUSPICIONS, TRIPWIRES
from governance.rules import policy
from governance.rules.grounding import faults
from review.project import oidc
from tests.support.light_client import unpacked

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
# What an example prints stands in a comment: on a line of its own in shell, after a print in Python.
PROMISES = {"sh": r"^# (.+)", "python": r"print\(.*\)  # (.+)"}
# Code that only a command or the console reaches.
NO_REQUEST = re.compile(
    r"governance/(transfer/|management/|queries/verify/|home\.py|storage/(dumps|key_backup|manifests|schemas)"
    r"|actions/(accounts/|backup|restore_backup|install|load|tenants|users|webhooks/)"
    r"|master_secret)"
)


def page(name):
    return (DOCS / name).read_text("utf-8")


def sources(*folders):
    return [file for folder in folders for file in (ROOT / folder).rglob("*.py")]


def in_code_spans(text):
    return set(re.findall(r"\w+", " ".join(re.findall("`([^`\n]+)`", text))))


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("api.md", "agent"),
        ("connect.md", "agent"),
        ("mcp.md", "agent"),
        ("access.md", "agent"),
        ("grounding.md", "agent"),
        ("erasure.md", "admin"),
        ("privacy.md", "admin"),
        ("learning.md", "admin"),
    ],
)
def test_examples_print_what_they_promise(site, tmp_path, name, role):
    environment = os.environ | {
        "MEMDOCKET_URL": site.url,
        "MEMDOCKET_TOKEN": site.token("support-bot", role),
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(unpacked(tmp_path))]),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    examples = re.findall(r"^```(sh|python)\n(.*?)^```", page(name), re.M | re.S)
    assert examples
    for language, example in examples:
        printed = subprocess.check_output(
            [*RUNNERS[language], example], env=environment, cwd=tmp_path, text=True
        )
        promised = re.findall(PROMISES[language], example, re.M)
        assert promised
        in_order = ".*".join(re.escape(each.replace(" ", "")) for each in promised)
        assert re.search(in_order, printed.replace(" ", ""), re.S), printed


def test_the_docs_list_every_route_and_field(server):
    described = httpx.get(f"{server.url}/api/v1/openapi.json").json()
    rows = re.findall(r"^\| `(GET|POST) ([^|]*)", page("api.md"), re.M)
    named = {(verb.lower(), f"/api/v1{path}") for verb, cell in rows for path in re.findall(r"(/\S+)`", cell)}
    assert named == {(verb, path) for path, verbs in described["paths"].items() for verb in verbs}

    write = described["paths"]["/api/v1/memories"]["post"]["requestBody"]["content"]["application/json"]
    schemas = [write["schema"], *described["components"]["schemas"].values()]
    fields = {field for schema in schemas for field in schema.get("properties", ())}
    assert fields - in_code_spans(page("api.md")) == set()


def test_the_docs_list_every_code_that_a_request_can_get():
    code = "".join(
        file.read_text("utf-8") for file in sources("governance") if not NO_REQUEST.search(str(file))
    )
    raised = re.findall(r'(?:\bcode=|code = \d+, |code, cause = |Reason\(\s*)"(\w+)"', code)
    assert {"stale_version", "key_changed", "key_conflict", "too_large"} <= set(raised)
    assert {*raised, *TRIPWIRES, *SUSPICIONS, *faults._WORDING} - in_code_spans(page("api.md")) == set()


def test_the_docs_give_each_setting_with_its_default():
    table = page("concepts.md").partition("| setting |")[2].partition("\n\n")[0]
    documented = []
    for names, defaults, per_source in re.findall(r"^\| (`.+?) \| (.+?) \|(.*?)\|", table, re.M):
        for name, default in zip(re.findall(r"\w+", names), defaults.split(", "), strict=True):
            value = default.strip("`") if "`" in default else json.loads(default.replace("none", "[]"))
            documented.append((name, value, "yes" in per_source))
    real = policy.Settings().model_dump(mode="json")
    assert sorted(documented) == sorted(
        (name, value, name in policy.PER_SOURCE) for name, value in real.items()
    )


def test_each_variable_that_is_read_has_one_row_in_the_docs():
    code = "".join(file.read_text("utf-8") for file in sources("governance", "review"))
    cells = [cell for each in DOCS.glob("*.md") for cell in re.findall(r"^\| (`[^|]*)", page(each), re.M)]
    variable = r"MEMDOCKET_[A-Z_]*[A-Z]|DATABASE_URL"
    assert sorted(re.findall(f"`({variable})`", "".join(cells))) == sorted(
        {*re.findall(f'"({variable})"', code), *oidc.VARIABLES}
    )


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for file in [*ROOT.glob("*.md"), *DOCS.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", file.read_text("utf-8")):
            target = file.parent / path if path else file
            if not target.is_file() or (anchor and anchor not in anchors(target)):
                broken.append((file.name, path, anchor))
    assert broken == []


def anchors(file):
    headings = re.findall(r"^#+ (.+)", file.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", TOOL_SETS)
def test_the_docs_list_each_sets_tools(name):
    [row] = re.findall(rf"^\| `{name}`.*\| (.*) \|$", page("mcp.md"), re.M)
    assert re.findall("`(.+?)`", row) == [tool.name for tool in TOOL_SETS[name]]
