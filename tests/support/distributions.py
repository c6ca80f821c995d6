"""The server, installed outside the checkout. Only its dependencies come from this environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.installation import Installation

ROOT = Path(__file__).parents[2]


def _run(*command, **options):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment.pop("PYTHONPATH", None)
    done = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _sources(folder):
    """What .dockerignore lets into an image's build."""
    (source := folder / "source").mkdir()
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        if line.startswith("!") and (path := ROOT / line[1:]).is_dir():
            shutil.copytree(path, source / path.name, ignore=shutil.ignore_patterns("__pycache__"))
        elif line.startswith("!"):
            shutil.copy(path, source)
    return source


def wheel(folder):
    _run(sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", folder, _sources(folder))
    return next(folder.glob("*.whl")).as_uri()


def git_url(folder):
    source = _sources(folder)
    shutil.copy(ROOT / ".gitignore", source)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        _run(*git, *step, cwd=source)
    return f"git+file://localhost{source}"  # pip wants a host after a package's name


def installed_from(origin, folder, extras=""):
    """An installation that runs from an empty folder, after the sources are gone."""
    _run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python, requirement = folder / "env/bin/python", f"memdocket{extras} @ {origin(folder)}"
    [packages] = folder.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(str(Path(httpx.__file__).parent.parent))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    _run(sys.executable, "-m", "pip", "--python", python, "install", *offline, requirement)
    shutil.rmtree(folder / "source")
    (empty := folder / "empty").mkdir()
    found = _run(python, "-c", "import governance; print(governance.__file__)", cwd=empty)
    assert found.startswith(str(packages))
    site = Installation(empty / "home", folder / "env/bin/memdocket")
    site.environment.pop("PYTHONPATH", None)
    return site
