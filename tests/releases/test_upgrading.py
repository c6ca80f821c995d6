"""Release 1's databases, upgraded in place on either engine: killed on the way, and restored afterwards."""

import shutil
import signal
from itertools import product
from pathlib import Path

import pytest

from governance import migrations
from tests import conftest
from tests.management.scripts import run_script
from tests.management.test_backup import refusal, storage
from tests.releases.recorded import FILES, RECORD, REPLIES, TENANT, lost
from tests.support.api import Api

AS_RELEASE_1_LEFT_IT = """
from pathlib import Path
from governance.storage import dumps, manifests, schemas
for alias, part in (("default", "data"), ("keyring", "keyring")):
    folder = Path(sys.argv[1]) / part
    version = manifests.read(folder, part).schema_version
    with schemas.altering(alias):
        schemas.migrate(alias, version)
        for model in dumps.tables(alias, schemas.models_at(version)):
            dumps.load(model, dumps.read(model, folder))
"""
KILLED_BEFORE = """
from django.db.migrations.recorder import MigrationRecorder
from governance.actions import install
from governance.storage import index
owner, name = (index, "add") if sys.argv[1] == "index" else (MigrationRecorder, "record_applied")
real = getattr(owner, name)
def kill_or_call(first, *rest):
    if owner is index or [first.connection.alias, rest[1]] == sys.argv[1:]:
        os.kill(os.getpid(), 9)
    return real(first, *rest)
setattr(owner, name, kill_or_call)
install.open_installation()
"""


@pytest.fixture
def old(new_installation):
    site = new_installation(**storage())
    if not conftest.POSTGRES:
        shutil.copytree(FILES / "home", site.home)
        return site
    site.home.mkdir()
    shutil.copy(FILES / "backup/keyring/master.secret", site.home)
    assert run_script(site, AS_RELEASE_1_LEFT_IT, FILES / "backup").stderr == ""
    return site


def test_an_upgrade_that_is_killed_at_each_stage_can_be_run_again(old):
    """Each migration dies with its tables made and nothing recorded, and the index between two chunks."""
    files = sorted(Path(migrations.__file__).parent.glob("0*.py"))
    later = [file.stem for file in files if file.name not in RECORD["migrations"]]
    for stage in [*product(("keyring", "default"), later), ("index",)]:
        killed = run_script(old, KILLED_BEFORE, *stage)
        assert killed.returncode == -signal.SIGKILL, killed.stderr
    admin = Api(RECORD["tokens"]["ops"], old.start("--no-worker").url)
    recorded = {each["id"]: each["text"] for each in REPLIES["/memories?status=any"] if each["text"]}
    found = {each["id"]: each["text"] for each in admin.items("/memories", status="any", limit=500)}
    assert lost(recorded, found) == []
    assert admin.items("/memories", q="oboe")
    assert f"{TENANT}: verified" in old.run("verify", "--deep").stdout


def test_the_upgrade_copies_release_1s_revocations_to_the_keyring(old):
    code = """
from governance.actions import install
from governance.models import Revocation, Token
install.open_installation()
revoked = set(Token.objects.exclude(revoked_at=None).values_list("uid", flat=True))
assert revoked and revoked == set(Revocation.objects.filter(kind="token").values_list("name", flat=True))
"""
    assert run_script(old, code).stderr == ""


def test_release_1s_keyring_backup_still_needs_the_erasure_records(new_installation):
    site = new_installation()
    assert "would return" in refusal(site, "restore", FILES / "backup")
    site.run("restore", FILES / "backup", "--allow-erased-to-return")
