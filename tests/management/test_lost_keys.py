"""An older keyring is refused, and a key that is lost spoils its own record and no other."""

import json
import shutil

import pytest
from django.db import connection

from governance.actions import reindex
from governance.actions.erase import stranded
from governance.errors import Damaged
from governance.models import Keyring, Memory, RecordKey, Sentence, StrandedKeys, Subject
from governance.queries import verify
from governance.storage import index, keyring
from tests.actions.erase.helpers import HER, HIS, add_document, erase, read
from tests.management.test_backup import refusal


def lose(*rows):
    RecordKey.objects.filter(id__in=[row.key_id for row in rows]).delete()


def test_one_lost_key_spoils_one_memory_which_can_be_erased(world, crm, admin):
    crm.admit(HIS)
    uid = crm.admit(f"{HER} takes insulin.", key="health")
    lose(Memory.objects.get(uid=uid), Subject.objects.filter(tenant=world.tenant).latest("id"))
    for _ in range(2):
        assert {each["text"] for each in admin.items("/memories")} == {HIS, None}
        assert crm.post("/recall", query=f"What does {HER} take?").status_code == 200
        assert [each["text"] for each in admin.items("/memories", q="bookshop")] == [HIS]
        reindex.rebuild_tenant(world.tenant)
    lines = [json.loads(line) for line in admin.get("/export").raise_for_status().text.splitlines()]
    assert [each["content"] is None for each in lines if each["type"] == "memory"] == [False, True]
    with pytest.raises(Damaged, match=f"its key is lost.*erase memory {uid}"):
        verify.verify_tenant(world.tenant)
    erase(admin, memory=uid)
    assert read(admin, uid)["status"] == "erased"
    assert len(verify.verify_tenant(world.tenant, deep=True).lost) == 1
    crm.admit(f"{HER} takes insulin.", key="health")


def test_a_scopes_erasure_takes_a_record_without_a_key(world, crm, admin):
    uid = crm.admit("The plan is Team.", scope="cust-1")
    lose(Memory.objects.get(uid=uid))
    reindex.rebuild_tenant(world.tenant)
    assert erase(admin, scope="cust-1", whole_scope=True)["counts"]["memories"] == 1
    verify.verify_tenant(world.tenant, deep=True)


def test_a_damaged_record_does_not_stop_the_index_from_being_rebuilt(world, crm, admin):
    damaged, sound = (Memory.objects.get(uid=crm.admit(text)) for text in ("The plan is Team.", HIS))
    Memory.objects.filter(id=damaged.id).update(sealed=sound.sealed)
    index.remove([sound.id])
    reindex.rebuild_tenant(world.tenant)
    assert [each["text"] for each in admin.items("/memories", q="bookshop")] == [HIS]
    with pytest.raises(Damaged):
        verify.verify_tenant(world.tenant)


def test_a_document_with_lost_keys_can_be_erased(world, crm, admin):
    document = add_document(crm, f"The lift is broken. {HIS}")
    citing = crm.admit(HIS, evidence=HIS, document=document)
    lose(Sentence.objects.filter(tenant=world.tenant).earliest("id"), Memory.objects.get(uid=citing))
    erase(admin, document=document)
    verify.verify_tenant(world.tenant, deep=True)


def test_a_keyring_that_goes_back_under_a_running_server_issues_no_key(world, crm, admin):
    memory = Memory.objects.get(uid=crm.admit(HIS))
    ring, key = Keyring.objects.get(), RecordKey.objects.get(id=memory.key_id)
    lose(memory)
    Keyring.objects.update(next_key_id=memory.key_id)
    keyring._unused.clear()
    try:
        replies = [crm.post("/memories", text="The lift is broken."), admin.get("/memories")]
        assert [(each.status_code, each.json()["code"]) for each in replies] == [(503, "key_missing")] * 2
    finally:
        ring.save()
        key.save()
    assert [each["text"] for each in admin.items("/memories")] == [HIS]


def test_keys_drawn_ahead_outlast_a_new_connection_but_not_a_restore_or_their_loss(installed):
    def drawn_after_reconnecting():
        connection.close()
        connection.ensure_connection()
        return keyring.draw()[0]

    keyring.stock(5)
    last = keyring._unused[-1][0]
    assert drawn_after_reconnecting() <= last
    RecordKey.objects.filter(id=last).delete()
    assert drawn_after_reconnecting() > last
    stranded.note()
    try:
        assert drawn_after_reconnecting() >= StrandedKeys.objects.get().below
    finally:
        StrandedKeys.objects.all().delete()


def test_nothing_starts_beside_an_older_keyring_until_its_loss_is_accepted(new_installation, tmp_path):
    site = new_installation()
    ring, rows = site.home / "keyring.sqlite3", tmp_path / "rows.csv"

    def remember(*texts):
        rows.write_text("\n".join(["text", *texts]))
        site.run("import", rows)

    remember(HIS, f"{HER} takes insulin.")
    shutil.copy(ring, tmp_path / "older")
    admin = site.start("--no-worker").client("ops", role="admin")
    erase(admin, HER)
    later = admin.admit("the lift is broken")
    site.kill()
    for file in site.home.glob("keyring.sqlite3*"):
        file.unlink()
    shutil.copy(tmp_path / "older", ring)
    assert "The keyring is older than the data" in refusal(site, "serve", "--port", site.port)

    assert "whose key is lost: 1" in site.run("restore", "--finish", "--accept-lost-keys").stdout
    site.run("backup", tmp_path / "backup")
    copy = new_installation()
    assert "whose key is lost: 1" in copy.run("restore", tmp_path / "backup").stdout
    site.start("--no-worker")
    assert {each["text"] for each in admin.items("/memories")} == {HIS, None}
    admin.admit("Ida Lund plays chess.")
    erase(admin, memory=later)
    site.run("verify", "--deep")
