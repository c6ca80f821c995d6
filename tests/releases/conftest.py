"""Release 1's home, export and backup, each opened by today's command and served."""

import shutil
from types import SimpleNamespace

import pytest

from tests import conftest
from tests.releases.recorded import FILES, RECORD, REPLIES, TENANT
from tests.support.api import Api
from tests.support.installation import Installation


def _open_home(site):
    shutil.copytree(FILES / "home", site.home)
    return RECORD["tokens"]


def _restore_backup(site):
    site.run("restore", FILES / "backup", "--erasures", FILES / "backup-erasures")
    return RECORD["tokens"]


def _load_export(site):
    """An export holds no tokens, so its sources get new ones."""
    site.run("tenant", "create", TENANT)
    site.run("import", FILES / "export.jsonl", "--tenant", TENANT)
    options = {"ops": ["--role", "admin"], "crm": ["--group", "support"], "chat": [], "meter": []}
    return {
        source: site.run("token", "create", source, "--tenant", TENANT, *more).stdout.strip()
        for source, more in options.items()
    }


_OPENERS = {"home": _open_home, "backup": _restore_backup, "export": _load_export}
# The home is SQLite's. An export holds no tokens, users, webhooks or keys.
INSTALLATIONS = ["backup"] if conftest.POSTGRES else ["home", "backup"]


def _read(admin, path):
    if not isinstance(REPLIES[path], list):
        return admin.get(path).raise_for_status().json()
    route, _, status = path.partition("?status=")
    return admin.items(route, limit=500, **({"status": status} if status else {}))


@pytest.fixture(scope="module", params=[*INSTALLATIONS, "export"])
def opened(request, tmp_path_factory, new_storage):
    """`.replies` is read before any test changes something."""
    folder = tmp_path_factory.mktemp(request.param)
    site = Installation(folder / "home", MEMDOCKET_SEMANTIC="0", **new_storage())
    try:
        tokens = _OPENERS[request.param](site)
        site.start("--no-worker")  # the worker acts on today's date, and would call the webhook
        clients = {source: Api(token, site.url) for source, token in tokens.items()}
        replies = {path: _read(clients["ops"], path) for path in REPLIES}
        yield SimpleNamespace(kind=request.param, site=site, replies=replies, **clients)
    finally:
        site.kill()
