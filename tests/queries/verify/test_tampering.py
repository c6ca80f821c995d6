"""What someone with SQL access changes, `verify` names."""

import json
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import DatabaseError, transaction
from django.db.models import F

from governance.actions import checkpoint, sources, tokens, users
from governance.errors import Damaged, Invalid
from governance.models import (
    Checkpoint,
    Document,
    Erasure,
    Event,
    KeptCheckpoint,
    LedgerHead,
    Marker,
    Membership,
    Memory,
    Note,
    Review,
    Sentence,
    Source,
    Tally,
    Tenant,
    Token,
    TreeNode,
    TrustLedger,
)
from governance.proofs import certificates, merkle, notes
from governance.queries import verify
from governance.storage import index, ledger, records, sql, transactions
from tests.actions.erase.helpers import HER, HIS, add_document, erase


@pytest.fixture(scope="module")
def store(installed):
    """One tenant with a varied past. Each test's tampering is rolled back."""
    from tests.support.world import World

    world = World()
    crm, chat, admin = world.client("crm"), world.client("chat"), world.client("ops", "admin")
    crm.write_all([{"text": f"box{n}", "key": f"shelf.{n}", "ttl_seconds": 9000} for n in range(70)])
    crm.write("box0", key="shelf.0")
    cited = crm.admit(HIS, evidence=HIS, document=add_document(crm, f"{HER} takes insulin. {HIS}"))
    for choice in ("old", "edit", "new"):
        review = chat.write("crate", key=f"shelf.{len(choice) + (choice == 'new') * 10}")["review"]
        admin.decide(
            review, choice, reason="checked", **({"text": "bin"} if choice == "edit" else {})
        ).raise_for_status()
    admin.post(f"/reviews/{review}/undo").raise_for_status()
    for action in ("important", "pin"):
        crm.post(f"/memories/{cited}/feedback", action=action, reason="it matters").raise_for_status()
    tokens.rotate(chat.actor.token.uid, actor=admin.actor)
    sources.suspend("chat", actor=admin.actor)
    users.remove(world.user("auditor").username, actor=admin.actor)
    world.user("reviewer")
    erase(admin, HER)
    last = crm.admit("The last write.")
    note = checkpoint.sign_checkpoint(actor=world.operator)

    def rows(model):
        return model.objects.filter(tenant=world.tenant).order_by("pk")

    return SimpleNamespace(
        world=world, rows=rows, note=note, cited=cited, last=last, size=rows(Event).count()
    )


@pytest.fixture
def tampering(store, monkeypatch):
    monkeypatch.setattr(transactions, "snapshot", nullcontext)  # it must see this transaction
    with transaction.atomic():
        if sql.is_sqlite():
            sql.query("DROP TRIGGER event_no_update")
            sql.query("DROP TRIGGER event_no_delete")
        else:
            sql.query("ALTER TABLE governance_event DISABLE TRIGGER event_append_only")
        yield store
        transaction.set_rollback(True)


def fault(store, *checkpoints, deep=False):
    with pytest.raises(Damaged) as caught:
        list(verify.verify(checkpoints, tenant=store.world.tenant, deep=deep))
    return caught.value.message


def delete(rows):
    rows._raw_delete("default")


def test_an_untouched_store_verifies_with_progress(store):
    seen = []
    [summary] = verify.verify(
        [store.note], tenant=store.world.tenant, deep=True, progress=lambda *each: seen.append(each)
    )
    assert (summary.events, summary.checkpoints, summary.receipts, summary.certificates) == (
        store.size,
        2,
        1,
        1,
    )
    assert seen[0] == ("events", store.size, store.size)


def test_the_database_itself_refuses_to_change_an_event(store):
    for change in (lambda rows: rows.update(actor="nobody"), delete):
        with pytest.raises(DatabaseError, match="append-only"):
            change(store.rows(Event))


def test_an_edited_event(tampering):
    event = tampering.rows(Event).get(seq=20)
    tampering.rows(Event).filter(seq=20).update(leaf=bytes(event.leaf).replace(b'"crm"', b'"ops"'))
    assert "event 20: its entry has been edited" in fault(tampering)


def test_an_event_edited_by_someone_with_the_master_secret(tampering):
    event = tampering.rows(Event).get(seq=70)
    leaf = rfc8785.dumps(event.entry | {"actor": "ops"})
    tampering.rows(Event).filter(seq=70).update(
        leaf=leaf, mac=ledger.leaf_mac(event.tenant_id, leaf), actor="ops"
    )
    assert "not the ones signed" in fault(tampering)


def test_reordered_events(tampering):
    first, second = tampering.rows(Event).filter(seq__in=(20, 21))
    for event, other in ((first, second), (second, first)):
        tampering.rows(Event).filter(id=event.id).update(leaf=other.leaf, mac=other.mac)
    assert "event 20: event 21 stands in its place" in fault(tampering)


@pytest.mark.parametrize("kept_by", ["keyring", "auditor"])
def test_a_log_cut_short_with_its_last_memory(tampering, kept_by):
    delete(tampering.rows(Event).filter(seq=tampering.size))
    delete(tampering.rows(Memory).filter(uid=tampering.last))
    delete(tampering.rows(Checkpoint))
    tampering.rows(LedgerHead).update(size=F("size") - 1)
    with transaction.atomic("keyring"):
        if kept_by == "auditor":
            KeptCheckpoint.objects.filter(tenant_uid=tampering.world.tenant.uid).delete()
        found = fault(tampering, *[tampering.note] * (kept_by == "auditor"))
        transaction.set_rollback(True, "keyring")
    assert f"event {tampering.size}: it is missing: the log ends short of a checkpoint" in found


def test_a_swapped_ciphertext(tampering):
    first, second = tampering.rows(Memory)[:2]
    tampering.rows(Memory).filter(id=first.id).update(sealed=second.sealed, key_id=second.key_id)
    assert f"memory {first.uid}: its ciphertext does not open" in fault(tampering)


@pytest.mark.parametrize(("model", "field"), [(Memory, "text"), (Document, "title"), (Note, "text")])
def test_a_text_sealed_anew_by_someone_with_the_keyring(tampering, model, field):
    [row] = records.unseal(tampering.rows(model)[:1])
    setattr(row.content, field, "something else")
    records.seal(row)
    row.save()
    assert f"{row.label}: its text is not the one that the ledger commits to" in fault(tampering)


def test_an_acknowledged_memory_that_is_missing(tampering):
    delete(tampering.rows(Memory).filter(uid=tampering.last))
    assert f"event {tampering.size}: its memory {tampering.last} is missing" in fault(tampering)


def test_a_memory_that_no_event_brought(tampering):
    [row] = records.unseal(tampering.rows(Memory)[:1])
    row.id, row.uid = row.id + 10**6, "f" * 16
    records.seal(row)
    row.save()
    assert f"{row.label}: no event accounts for it" in fault(tampering)


@pytest.mark.parametrize(
    ("model", "which", "change", "named"),
    [
        (Event, {"seq": 20}, None, "event 20: it is missing"),
        (Event, {"seq": 20}, {"actor": "ops"}, "event 20: its column `actor` differs"),
        (Event, {"type": "pinned"}, {"note": None}, "is missing"),
        (LedgerHead, {}, {"size": F("size") + 1}, "but its head counts"),
        (LedgerHead, {}, {"origin": "elsewhere"}, "the one last signed"),
        (TreeNode, {}, {"digest": bytes(32)}, "events 1 to 64: their stored hash is wrong"),
        (
            Memory,
            {"status": "rejected"},
            {"status": "active", "admitted": True},
            "status is active, but the ledger says rejected",
        ),
        (Memory, {"pinned": True}, {"pinned": False}, "its pinned is False"),
        (Memory, {"pinned": True}, {"importance": 0.5}, "importance is 0.5, but the ledger says 0.65"),
        (Memory, {"pinned": True}, {"audience": "group:x"}, "its audience is group:x"),
        (Memory, {"pinned": True}, {"scope": 7}, "its scope is 7"),
        (Memory, {"pinned": True}, {"receipt": {}}, "the receipt is malformed"),
        (Memory, {}, {"expires_at": None}, "its expires_at is None"),
        (Memory, {"pinned": True}, {"status": "erased", "sealed": None}, "removed, but not by an erasure"),
        (Review, {"status": "open"}, {"status": "withdrawn"}, "is pending, but has no open review"),
        (
            TrustLedger,
            {"source__name": "chat"},
            {"wins": 9},
            "source chat: its wins are 9, but the ledger says 0",
        ),
        (
            TrustLedger,
            {"source__name": "chat"},
            {"weighed_wins": 9},
            "source chat: its trust does not follow",
        ),
        (Tally, {"name": "status:active"}, {"count": 1}, "the count of active memories"),
        (Sentence, {"position": 0}, {"leaf": bytes(32)}, "do not add up to its root"),
        (Sentence, {"position": 1}, {"sealed": None}, "removed, but not by an erasure"),
        (Sentence, {"position": 1}, {"byte_start": 3}, "sentence 2 is not as it was stored"),
        (Document, {}, None, "is missing"),
        (Marker, {}, None, "erasure markers: there are 0"),
        (LedgerHead, {}, {"marker_lengths": []}, "writes would not be checked"),
        (Erasure, {}, {"certificate": "{}"}, "signature_valid fails"),
        (Memory, {"status": "pending"}, {"admitted": True}, "marked for every agent to read"),
        (Token, {"source__name": "crm"}, {"role": "admin"}, "differs from the ledger in its role"),
        (Token, {"source__name": "crm"}, {"groups": ["legal"]}, "in its groups"),
        (Token, {"source__name": "ops"}, {"digest": "0" * 64}, "in its secret"),
        (Token, {"source__name": "chat"}, {"revoked_at": None}, "in its revocation"),
        (Token, {"source__name": "crm"}, {"uid": "f" * 16}, "no event accounts for it"),
        (Token, {"source__name": "crm"}, None, "it is missing"),
        (Membership, {}, {"role": "admin"}, "the role is admin, but the ledger says reviewer"),
        (Membership, {}, None, "the role is none, but the ledger says reviewer"),
        (Source, {"name": "chat"}, {"suspended": False}, "source chat: it was resumed without an event"),
    ],
)
def test_a_row_changed_or_deleted_by_sql(tampering, model, which, change, named):
    rows = tampering.rows(model).filter(**which)
    assert rows.exists()
    rows.update(**change) if change else delete(rows)
    assert named in fault(tampering)


def test_earlier_settings_put_back(world):
    earlier = world.tenant.sealed_policy
    world.set_policy(prefix="billing.", conflict="manual")
    stored = Tenant.objects.filter(id=world.tenant.id)
    current = stored.get().sealed_policy
    stored.update(sealed_policy=earlier)
    assert "the settings: they are not the ones last set" in fault(SimpleNamespace(world=world))
    stored.update(sealed_policy=current)
    verify.verify_tenant(world.tenant)


def test_a_certificate_under_a_strangers_key(tampering):
    erasure, key = tampering.rows(Erasure).get(), Ed25519PrivateKey.generate()
    erasure.id, erasure.uid, erasure.plan = erasure.id + 10**6, "f" * 16, None
    body = json.loads(erasure.certificate)["body"] | {"id": erasure.uid}
    data = {"certificate": erasure.uid, "sha256": certificates.body_digest(body)}
    entry = rfc8785.dumps({"type": "erasure_certified", "tenant": body["tenant"], "seq": 1, "data": data})
    note = notes.sign(notes.Checkpoint("elsewhere", 1, merkle.leaf_hash(entry)).text, "stranger", key)
    erasure.certificate = json.dumps(
        certificates.issue(body, key, entry=entry, index=0, proof=[], checkpoint=note)
    )
    erasure.save()
    assert "signed with another key" in fault(tampering)


@pytest.mark.parametrize("written", [HER.lower(), HER.replace(" ", "%20")])
def test_deep_finds_what_the_index_hid_from_an_erasure(world, crm, admin, written):
    crm.admit(f"{HER} takes insulin.")
    hidden = Memory.objects.get(tenant=world.tenant, uid=crm.admit(f"ask {written} for the keys"))
    index.remove([hidden.id])
    store = SimpleNamespace(world=world)
    assert f"{hidden.label}: the index has it wrong" in fault(store, deep=True)
    erasure = erase(admin, HER)["id"]
    verify.verify_tenant(world.tenant)
    assert f"{hidden.label}: it still holds what erasure {erasure} erased" in fault(store, deep=True)
    erase(admin, memory=hidden.uid)
    verify.verify_tenant(world.tenant, deep=True)


def test_a_forged_or_foreign_checkpoint_is_not_taken_on_trust(store, world):
    with pytest.raises(Invalid, match="not one that this installation signed"):
        list(verify.verify([store.note.replace(f"\n{store.size}\n", "\n1\n")], tenant=store.world.tenant))
    assert "not among those checked" in fault(store, checkpoint.sign_checkpoint(actor=world.operator))
