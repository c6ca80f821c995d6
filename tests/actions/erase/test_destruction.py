"""The text is gone for whoever holds the master secret, the keyring and an old copy of the database."""

import base64
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from governance import home
from governance.actions.write import entry
from governance.models import SEALED_MODELS, Erasure, RecordKey
from governance.proofs import sealing
from governance.storage import keyring
from governance.storage.plans import Plan
from tests.actions.erase.helpers import HER, HIS, add_document, all_text, erase, spread_her_around
from tests.support.api import codes


def ciphertexts(world):
    rows = [row for model in SEALED_MODELS.values() for row in model.objects.filter(tenant=world.tenant)]
    found = {(row.place, bytes(row.sealed)) for row in rows if row.sealed}
    for erasure in Erasure.objects.filter(tenant=world.tenant, plan__isnull=False):
        steps = Plan.of(erasure).rows(world.tenant.id)
        found |= {(row.place, base64.b64decode(step.sealed)) for step, row in steps if step.sealed}
    return found


def opened_by_any_key(sealed):
    keys = keyring.fetch(list(RecordKey.objects.values_list("id", flat=True))).values()
    texts = []
    for sealer in [keyring.wrapper(), *map(sealing.Sealer, filter(None, keys))]:
        for place, ciphertext in sealed:
            with suppress(sealing.DoesNotOpen):
                texts.append(sealer.open(ciphertext, place).decode().lower())
    return " ".join(texts)


def test_no_key_that_is_left_opens_her_text_in_any_copy(world, crm, chat, admin):
    spread_her_around(crm, chat, admin)
    world.set_policy(second_admin=True)  # so that the request is sealed three times over
    approve = f"/erasures/{admin.post('/erasures', subject=HER).json()['id']}/approve"
    copies = ciphertexts(world)
    world.client("legal", "admin").post(approve, target={"subject": HER, "aliases": ["yq7"]})
    copies |= ciphertexts(world)
    hers = ("ysolde", "quarrie", "insulin", "91000", "yq7")
    before = opened_by_any_key(copies)
    assert all(word in before for word in hers)
    assert admin.post(approve).status_code == 201
    after = opened_by_any_key(copies | ciphertexts(world))
    assert [word for word in hers if word in after] == []
    assert HIS.lower() in after


def test_destroyed_keys_are_in_no_file_or_journal(world, crm, chat, admin):
    spread_her_around(crm, chat, admin)
    keyring.stock(50)  # so that every key of the erasure is among those read here
    wrapped = {key.id: bytes(key.wrapped) for key in RecordKey.objects.all()}

    def on_disk(key_ids):
        # In another process: closing a database file here would drop this one's locks on it.
        files = subprocess.run(["cat", *home.folder().glob("*.*")], capture_output=True).stdout
        return [key for key in key_ids if wrapped[key][13:45] in files]

    doomed = [row.key_id for row in SEALED_MODELS["memory"].objects.filter(tenant=world.tenant)]
    assert on_disk(doomed) == doomed
    body = erase(admin, HER)
    plan = Plan.of(Erasure.objects.get(tenant=world.tenant, uid=body["id"]))
    assert len({*plan.keys, plan.own_key}) == body["counts"]["keys_destroyed"]
    assert on_disk([*plan.keys, plan.own_key]) == []


@pytest.mark.parametrize("cites", [False, True])
def test_a_write_prepared_before_the_erasure_is_refused_after_it(world, crm, admin, monkeypatch, cites):
    document = add_document(crm, f"{HER} takes insulin. She earns 91000 a year.")
    prepare = entry.prepare

    def prepare_then_erase(proposals):
        monkeypatch.setattr(entry, "prepare", prepare)
        prepare(proposals)
        erase(admin, HER)

    monkeypatch.setattr(entry, "prepare", prepare_then_erase)
    if cites:
        result = crm.write("She earns 91000 a year.", evidence="She earns 91000 a year.", document=document)
    else:
        result = crm.write(f"{HER} earns 91000 a year.")
    assert codes(result) == ["evidence_not_in_document" if cites else "previously_erased"]
    assert "91000" not in all_text(world)


def test_racing_writes_are_erased_or_refused(world, admin):
    writers, started = [world.client(f"writer{n}") for n in range(3)], threading.Event()

    def write_until_refused(writer):
        stored = []
        for n in range(2000):
            result = writer.write(f"locker {n}", key=f"{writer.actor.name}.{n}", subjects=[HER])
            started.set()
            if result["outcome"] == "refused":
                return stored
            stored.append(result["memory"]["id"])
        raise AssertionError("never refused")

    with ThreadPoolExecutor(3) as pool:
        results = pool.map(write_until_refused, writers)
        assert started.wait(60)
        body = erase(admin, HER)
        stored = [memory for each in results for memory in each]
    assert body["counts"]["memories"] == len(stored)
    assert "locker" not in all_text(world)
