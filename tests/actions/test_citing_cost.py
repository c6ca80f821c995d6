"""What citing a document costs: the size of a receipt, and how much a batch reads."""

import base64
import json

import pytest

from governance import limits
from governance.models import Memory
from governance.proofs import documents as proofs
from governance.queries import documents
from tests.support.api import codes
from tests.support.counting import watch

CAT = "Noor Sato has a cat."


def store(client, text, **fields):
    return client.post("/documents", text=text, **fields).raise_for_status().json()["id"]


def quote_lines(client, count):
    quote = CAT + "\nok" * (count - 1)
    return client.write(CAT, evidence=quote, document=store(client, f"Notes\n{quote}\nThe end"))["memory"]


def test_a_short_quote_has_a_proof_for_each_sentence(crm):
    receipt = quote_lines(crm, limits.RECEIPT_PROOFS)["receipt"]
    assert [each["index"] for each in receipt["proofs"]] == list(range(1, limits.RECEIPT_PROOFS + 1))


def test_the_ends_of_a_long_quote_prove_all_of_it_to_another_agent(crm, chat):
    memory = quote_lines(crm, 2100)
    receipt = memory["receipt"]
    assert [each["index"] for each in receipt["proofs"]] == [1, 2100]
    assert len(json.dumps(Memory.objects.get(uid=memory["id"]).receipt)) < 2000
    assert chat.post("/receipts/verify").json() == {"checked": 1, "failed": []}

    seen = chat.get(f"/documents/{receipt['document']}").json()
    leaves = [proofs.leaf(each["salt"], each["text"]) for each in seen["sentences"]]
    place = 1, seen["size"], base64.b64decode(receipt["root"])
    assert proofs.prove_all(receipt["proofs"], leaves, *place)
    leaves[1000] = proofs.leaf(seen["sentences"][1000]["salt"], "no\n")
    assert not proofs.prove_all(receipt["proofs"], leaves, *place)


def test_a_stored_receipt_with_every_proof_verifies_and_is_shown_short(crm, chat, monkeypatch):
    with monkeypatch.context() as as_release_1:
        as_release_1.setattr(limits, "RECEIPT_PROOFS", limits.DOCUMENT_SENTENCES)
        row = Memory.objects.filter(uid=quote_lines(crm, 100)["id"])
    stored = row.get().receipt
    assert len(stored["proofs"]) == 100
    [listed] = chat.items("/memories")
    assert listed["receipt"]["proofs"] == [stored["proofs"][0], stored["proofs"][-1]]
    assert chat.post("/receipts/verify").json() == {"checked": 1, "failed": []}

    stored["proofs"][50] = stored["proofs"][51]
    row.update(receipt=stored)
    assert chat.post("/receipts/verify").json()["failed"] == [listed["id"]]


@pytest.mark.parametrize("kept", [slice(0), slice(1), slice(1, 2)])
def test_a_receipt_that_lacks_an_end_fails(crm, kept):
    memory = Memory.objects.get(uid=quote_lines(crm, 100)["id"])
    Memory.objects.filter(id=memory.id).update(
        receipt=memory.receipt | {"proofs": memory.receipt["proofs"][kept]}
    )
    assert crm.post("/receipts/verify").json()["failed"] == [memory.uid]


def test_a_batch_opens_each_document_once_and_answers_in_order(crm, monkeypatch):
    cited = [store(crm, f"Notes {number}\n{CAT}") for number in range(9)] * 3
    opened = watch(monkeypatch, documents, "sentences")
    writes = [
        {"text": CAT, "evidence": CAT, "document": uid, "scope": f"s{at}"} for at, uid in enumerate(cited)
    ]
    *results, malformed, no_object = crm.write_all([*writes, {"text": CAT, "document": []}, 7])
    assert opened.total == 9
    assert [each["memory"]["receipt"]["document"] for each in results] == cited
    assert codes(malformed) == codes(no_object) == ["invalid"]


def test_an_open_document_is_still_closed_to_another_scope(crm):
    write = {"text": CAT, "evidence": CAT, "document": store(crm, CAT, scope="a")}
    results = crm.write_all([write | {"scope": "a"}, write | {"scope": "b"}])
    assert [codes(each) for each in results] == [[], ["not_found"]]


def test_short_quotes_of_a_long_sentence_meet_a_stated_limit(crm, monkeypatch):
    monkeypatch.setattr(limits, "CITED", 2500)
    write = {"text": "Has a cat.", "evidence": "a cat", "document": store(crm, "and so " * 140 + "a cat")}
    results = crm.write_all([write] * 3 + [{"text": CAT}])
    assert ["too_large" in codes(each) for each in results] == [False, False, True, False]
    assert "limit of 2500 bytes" in results[2]["reasons"][0]["message"]
    assert results[3]["outcome"] == "admitted"
