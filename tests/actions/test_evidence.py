"""The gate in the pipeline, documents and receipts."""

import base64
import hashlib
from datetime import timedelta

import pytest

from governance import clock
from governance.models import Document, Memory, Sentence
from governance.proofs import documents as proofs
from tests.support.api import codes

CAT = "Noor Sato has a cat named Biscuit."
NOTES = f"Café notes by Dr. Ito\n小岚去游泳。{CAT} It is false that Noor Sato owns a boat."
NOT_VEGAN = {"evidence": "Ann Lee is not vegan."}


@pytest.fixture
def document(crm):
    return crm.post("/documents", text=NOTES, title="Visit").raise_for_status().json()


def test_a_refusal_names_the_fault_and_its_event_holds_no_text(crm, admin):
    reply = crm.post("/memories", text="Ann Lee is vegan.", **NOT_VEGAN)
    [reason] = reply.json()["reasons"]
    assert (reply.status_code, reason["code"], bool(reason["hint"])) == (422, "polarity_changed", True)
    [event] = admin.items("/events", type="refused")
    assert event["data"] == {"codes": ["polarity_changed"], "judge": "fake/model"}
    assert admin.items("/memories", status="any") == []


def test_a_refused_claim_is_held_for_a_day_without_its_evidence(crm):
    crm.write("Ann Lee is vegan.", **NOT_VEGAN)
    assert codes(crm.write("ann lee is VEGAN", key="diet", dry_run=True)) == ["previously_refused"]
    with clock.at(clock.now() + timedelta(hours=25)):
        crm.admit("Ann Lee is vegan.")


def test_an_unsupported_claim_can_go_to_review(world, crm):
    world.set_policy(unsupported="review")
    result = crm.write("Ann Lee is vegan.", **NOT_VEGAN)
    assert (result["outcome"], result["memory"]["grounding"]) == ("quarantined", "ungrounded")


def test_evidence_can_be_required_per_source(world, crm, chat, document):
    world.set_policy(require_evidence="quote")
    world.set_policy(source="crm", require_evidence="document")
    assert codes(chat.write(CAT)) == codes(crm.write(CAT, evidence=CAT)) == ["evidence_required"]
    chat.admit(CAT, evidence=CAT, key="a")
    crm.admit(CAT, evidence=CAT, document=document["id"], key="b")


def test_a_receipt_has_the_byte_range_and_a_proof_that_leads_to_the_root(crm, document):
    receipt = crm.write(CAT, evidence=CAT, document=document["id"])["memory"]["receipt"]
    assert NOTES.encode()[receipt["byte_start"] : receipt["byte_end"]].decode() == CAT
    assert receipt["sha256"] == hashlib.sha256(NOTES.encode()).hexdigest()
    sentences = crm.get(f"/documents/{document['id']}").json()["sentences"]
    assert [each["text"].strip() for each in sentences[:3]] == ["Café notes by Dr. Ito", "小岚去游泳。", CAT]
    leaf = proofs.leaf(sentences[2]["salt"], sentences[2]["text"])
    assert proofs.proves(receipt["proofs"][0], leaf, 2, 4, base64.b64decode(document["root"]))


@pytest.mark.parametrize(
    ("quote", "code"),
    [("Noor Sato has a dog.", "evidence_not_in_document"), ("Noor Sato owns a boat.", None)],
)
def test_evidence_must_stand_in_the_document_and_is_judged_with_its_sentence(crm, document, quote, code):
    result = crm.write(quote, evidence=quote, document=document["id"])
    assert result["outcome"] == "refused"
    assert ("evidence_not_in_document" in codes(result)) == bool(code)


def test_others_see_only_the_cited_sentences(crm, chat, document):
    assert chat.get(f"/documents/{document['id']}").status_code == 404
    crm.admit(CAT, evidence=CAT, document=document["id"])
    seen = chat.get(f"/documents/{document['id']}").json()
    assert ([each["text"].strip() for each in seen["sentences"]], seen["title"]) == ([CAT], None)
    assert chat.post("/memories", text=CAT, evidence=CAT, document=document["id"]).status_code == 404


ALTERATIONS = {
    "a swapped sentence": lambda rows, _: rows.filter(position=0).update(sealed=rows.get(position=1).sealed),
    "a blanked sentence": lambda rows, _: rows.filter(position=3).update(sealed=None),
    "a removed sentence": lambda rows, _: rows.filter(position=3).delete(),
    "another leaf": lambda rows, _: rows.filter(position=0).update(leaf=bytes(32)),
    "another root": lambda rows, _: Document.objects.filter(id=rows[0].document_id).update(
        root="A" * 43 + "="
    ),
    "a moved range": lambda _, memory: Memory.objects.filter(id=memory.id).update(
        receipt=memory.receipt | {"byte_end": memory.receipt["byte_end"] - 9}
    ),
}


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_verification_fails_when_what_is_stored_is_altered(crm, document, alteration):
    memory = crm.admit(CAT, evidence=CAT, document=document["id"])
    assert crm.post("/receipts/verify").json() == {"checked": 1, "failed": []}
    ALTERATIONS[alteration](
        Sentence.objects.filter(document__uid=document["id"]), Memory.objects.get(uid=memory)
    )
    assert crm.post("/receipts/verify").json() == {"checked": 1, "failed": [memory]}
