"""MEMDOCKET_SEMANTIC, where the models cannot run."""

import subprocess
import sys

import pytest
from django.test import Client
from django.urls import reverse

from governance import judges


@pytest.fixture
def without_torch(new_installation, tmp_path):
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError(\"No module named 'torch'\")")
    return lambda value: new_installation(
        MEMDOCKET_SEMANTIC=value, PYTHONPATH=f"{tmp_path}:{':'.join(sys.path)}"
    )


@pytest.mark.parametrize(
    ("value", "message"),
    [("1", 'pip install ".[semantic]"'), ("yes", "MEMDOCKET_SEMANTIC must be auto, 1 or 0")],
)
def test_serve_stops_when_models_are_demanded_and_cannot_run(without_torch, value, message):
    installation = without_torch(value)
    done = installation.run("serve", "--port", installation.port, check=False)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_by_default_it_serves_on_rules_and_says_what_is_lost(without_torch):
    agent = without_torch("").start().client("crm")
    me = agent.get("/me").json()
    assert me["judge"] == "rules"
    assert judges.WHAT_IS_LOST in me["notice"]
    assert 'pip install ".[semantic]"' in me["notice"]
    agent.admit("Lives in Austin")


@pytest.mark.parametrize("page", ["overview", "try-write"])
def test_the_console_says_so_too(world, request, page):
    browser = Client()
    browser.force_login(world.user("admin"), "django.contrib.auth.backends.ModelBackend")
    assert judges.WHAT_IS_LOST not in browser.get(reverse(page)).text
    request.getfixturevalue("rules_alone")
    assert judges.WHAT_IS_LOST in browser.get(reverse(page)).text


def test_no_web_worker_imports_pytorch():
    script = "import sys, governance.judges.server; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
