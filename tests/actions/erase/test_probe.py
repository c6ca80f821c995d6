"""Each check of the probe fails when the step that it watches is broken, and then there is no certificate."""

from governance.actions.erase import planning
from governance.models import Sentence
from governance.queries import probe, receipts
from governance.queries.closure import gathering, redaction
from governance.storage import index, keyring, terms
from tests.actions.erase.helpers import HER, HIS, add_document, all_text, erase


def failed_with(monkeypatch, module, step, broken, admin):
    with monkeypatch.context() as patch:
        patch.setattr(module, step, broken)
        reply = admin.post("/erasures", subject=HER)
    assert (reply.status_code, reply.json()["code"], admin.items("/certificates")) == (
        500,
        "probe_failed",
        [],
    )
    return {check["name"] for check in reply.json()["checks"] if not check["passed"]}


def resume(admin):
    [failed] = admin.items("/erasures", status="failed")
    return admin.post(f"/erasures/{failed['id']}/resume")


def test_a_memory_that_was_missed(world, crm, admin, monkeypatch):
    missed, take = crm.admit(f"{HER} takes insulin."), gathering._take

    def all_but_one(closure, row, matcher):
        if row.uid != missed:
            take(closure, row, matcher)

    assert failed_with(monkeypatch, gathering, "_take", all_but_one, admin) == {
        "records_searched",
        "reads_empty",
    }
    assert resume(admin).json()["code"] == "probe_failed"
    erase(admin, HER)
    assert [each["status"] for each in admin.items("/erasures")] == ["certified", "fulfilled"]
    assert "quarrie" not in all_text(world)


def test_a_sentence_that_was_missed(crm, admin, monkeypatch):
    add_document(crm, f"{HER} takes insulin. {HER} keeps bees.")
    failed = failed_with(monkeypatch, redaction, "of_document", lambda *_: {0}, admin)
    assert failed == {"records_searched", "documents_read"}
    erase(admin, HER)


def test_keys_that_were_not_destroyed(crm, admin, monkeypatch):
    crm.admit(f"{HER} takes insulin.")
    assert failed_with(monkeypatch, keyring, "destroy", lambda keys: None, admin) == {"keys_destroyed"}
    assert resume(admin).json()["status"] == "certified"


def test_a_marker_that_was_not_left(crm, admin, monkeypatch):
    crm.admit(f"{HER} takes insulin.")
    assert failed_with(monkeypatch, planning, "_markers", lambda *_: [], admin) == {"writes_refused"}
    erase(admin, HER)


def test_a_bystanders_receipt_that_does_not_verify(world, crm, admin, monkeypatch):
    crm.admit(HIS, evidence=HIS, document=add_document(crm, f"{HER} takes insulin. {HIS}"))
    assert failed_with(monkeypatch, receipts, "quoted", lambda *_: "", admin) == {"receipts_verify"}
    assert resume(admin).json()["status"] == "certified"


def test_a_record_that_came_back_shows_on_the_certificates_page(world, crm, admin):
    add_document(crm, f"{HER} takes insulin.")
    [sentence] = Sentence.objects.filter(tenant=world.tenant)
    certificate = erase(admin, HER)["id"]
    sentence.save()
    index.add([(sentence, [1])])
    live = admin.get(f"/certificates/{certificate}/verification").json()
    assert (live["valid"], {each["name"] for each in live["checks"] if not each["passed"]}) == (
        False,
        {"ciphertext_removed", "index_cleared"},
    )
    assert {each["name"] for each in live["checks"]} <= set(probe.MEANINGS)
    Sentence.objects.filter(id=sentence.id).update(sealed=None)
    index.remove([sentence.id])


def test_nothing_is_erased_through_an_index_that_is_being_rebuilt(crm, admin, monkeypatch):
    crm.admit(f"{HER} takes insulin.")
    monkeypatch.setattr(terms, "VERSION", "a later one")
    assert admin.post("/erasures", subject=HER).json()["code"] == "reindexing"
