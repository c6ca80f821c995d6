"""The one backup of the keys: what replaces it, and what it then holds."""

import errno
import os
import shutil

import pytest

from governance.actions import backup, tokens
from governance.errors import Conflict, Invalid
from governance.management import worker
from governance.models import ErasureRecord, KeyBackup, Memory, RecordKey, Revocation
from governance.storage import dumps, key_backup, keyring, manifests
from tests.actions.erase.helpers import HER, erase

REPLACED = "it has been replaced"


@pytest.fixture
def keys(world, crm, tmp_path):
    """Her memory is written, and a backup made with no options."""
    crm.admit(f"{HER} takes insulin.")
    yield backup.back_up(tmp_path / "monday").keys_folder
    KeyBackup.objects.all().delete()


def opens_her(world, folder):
    """Whether any file under the folder holds the key of her memory."""
    hers = Memory.objects.filter(tenant=world.tenant).earliest("id").key_id
    copies = [file.parent for file in folder.rglob(dumps.file_name(RecordKey))]
    return any(
        row["wrapped"].strip("A=") for c in copies for row in dumps.read(RecordKey, c) if row["id"] == hers
    )


def claims_replacement(certificate):
    return any(REPLACED in line for line in certificate["survives"])


def test_no_kept_backup_opens_someone_who_was_erased_later(world, admin, keys, tmp_path):
    assert backup.back_up(tmp_path / "elsewhere/tuesday").keys_folder == keys
    assert [file.parent.parent for file in tmp_path.rglob("master.secret")] == [keys]
    assert opens_her(world, tmp_path)
    certificate = erase(admin, HER)
    assert (opens_her(world, tmp_path), claims_replacement(certificate)) == (False, True)
    [copy] = keys.iterdir()
    assert manifests.read(copy, "keyring").version == 2
    [record] = [row for row in dumps.read(ErasureRecord, copy) if row["uid"] == certificate["id"]]
    assert record["certificate"]


def test_a_revocation_reaches_it_without_the_keys_being_read_again(admin, keys, monkeypatch):
    written, write = [], dumps.write
    monkeypatch.setattr(dumps, "write", lambda model, *rest: written.append(model) or write(model, *rest))
    token, _ = tokens.create("leaky", actor=admin.actor)
    tokens.revoke(token.uid, actor=admin.actor)
    copy = key_backup.latest_in(keys)
    assert token.uid in [row["name"] for row in dumps.read(Revocation, copy)]
    assert manifests.read(copy, "keyring").rows["recordkey"] == len([*dumps.read(RecordKey, copy)]) > 0
    assert RecordKey not in written
    assert (key_backup.catch_up(), key_backup.latest_in(keys)) == (True, copy)


def test_a_full_disk_stops_no_erasure_and_loses_no_copy(world, admin, keys, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(manifests, "write", full)
        assert not claims_replacement(erase(admin, HER))
    [copy] = keys.iterdir()
    manifests.read(copy, "keyring")
    assert opens_her(world, keys)
    [chore] = [each for each in worker.chores() if each.name == "key backup"]
    chore.do()
    assert not opens_her(world, keys)


def test_what_a_crash_left_is_cleared_away(world, admin, keys, tmp_path):
    before = shutil.copytree(keys / "1", tmp_path / "before")
    erase(admin, HER)
    for name in ("1", "draft"):
        shutil.copytree(before, keys / name)
    key_backup.catch_up()
    assert not opens_her(world, keys)


def test_another_place_takes_over_from_the_first(world, admin, keys, tmp_path):
    backup.back_up(tmp_path / "tuesday", tmp_path / "vault")
    assert backup.back_up(tmp_path / "wednesday").keys_folder == tmp_path / "vault"
    assert (list(keys.iterdir()), opens_her(world, tmp_path / "vault")) == ([], True)
    erase(admin, HER)
    assert not opens_her(world, tmp_path)


def test_keys_never_go_inside_the_data_or_over_other_files(keys, tmp_path):
    with pytest.raises(Invalid, match="apart from the data"):
        backup.back_up(tmp_path / "tuesday", tmp_path / "tuesday/keyring")
    with pytest.raises(Conflict, match="in use"):
        backup.back_up(tmp_path / "tuesday", tmp_path / "monday")
    assert (key_backup.remembered(), (tmp_path / "tuesday").exists()) == (keys, False)


def test_a_copy_with_keys_that_the_keyring_lacks_is_not_replaced(keys, tmp_path):
    block = keyring.issue([os.urandom(64)])
    backup.back_up(tmp_path / "tuesday")
    near = RecordKey.objects.filter(id__gte=block[0])
    rows = list(near)
    near.delete()
    try:
        with pytest.raises(Conflict, match="this keyring lacks"):
            backup.back_up(tmp_path / "wednesday")
    finally:
        RecordKey.objects.bulk_create(rows)
    assert block[0] in [row["id"] for row in dumps.read(RecordKey, key_backup.latest_in(keys))]
