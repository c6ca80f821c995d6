"""Checking receipts against their documents as stored now, and documents against the ledger."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from governance.errors import Damaged
from governance.models import Document, Event, Memory, Sentence
from governance.proofs import documents as proofs
from governance.proofs import merkle
from governance.proofs.sealing import sha256
from governance.queries import access, documents, paging, unseal
from governance.queries.actors import Actor
from governance.rules.names import REDACTED
from governance.storage import keyring, ledger


@dataclass
class Report:
    checked: int = 0
    failed: dict[str, str] = field(default_factory=dict)  # the cause, by memory id


def verify(*, actor: Actor, scope: str | None = None) -> Report:
    return check(access.memories(actor, scope))


def check(memories: QuerySet[Memory]) -> Report:
    report, citing = Report(), memories.filter(document__isnull=False)
    for chunk in paging.chunks(Document.objects.filter(id__in=citing.values("document"))):
        for document in chunk:
            sentences, fault = document_state(document)
            for memory in citing.filter(document=document):
                report.checked += 1
                if cause := fault or _receipt_fault(memory, document, sentences):
                    report.failed[memory.uid] = cause
    return report


def fault_of(memory: Memory) -> str | None:
    """Why this memory's receipt does not verify, if it does not."""
    return check(Memory.objects.filter(id=memory.id)).failed.get(memory.uid)


def quoted(sentences: Sequence[Sentence], byte_start: int, byte_end: int, without: Sequence[int] = ()) -> str:
    """The text of a byte range, with redacted sentences, and those at the positions `without`, marked."""
    pieces = [
        f"{REDACTED} "
        if each.is_erased or each.position in without
        else each.content.text.encode()[
            max(byte_start - each.byte_start, 0) : byte_end - each.byte_start
        ].decode(errors="replace")
        for each in sentences
    ]
    return "".join(pieces).strip()


def document_state(document: Document) -> tuple[list[Sentence], str | None]:
    """Its sentences, and what is wrong with it, if anything."""
    try:
        unseal.rows([document])
        sentences = documents.sentences(document)
    except Damaged as error:
        return [], error.message
    return sentences, _document_fault(document, sentences)


def _document_fault(document: Document, sentences: list[Sentence]) -> str | None:
    added = Event.objects.filter(id=ledger.event_id(document.tenant_id, document.added_seq)).first()
    recorded = (
        added.data if added and added.mac == ledger.leaf_mac(added.tenant_id, bytes(added.leaf)) else {}
    )
    if (recorded.get("document"), recorded.get("root")) != (document.uid, document.root):
        return "The document's root is not the one in the ledger."
    tree = merkle.Tree([bytes(each.leaf) for each in sentences])
    if tree.size != document.size or base64.b64encode(tree.root).decode() != document.root:
        return "The document's sentences do not add up to its root."
    redacted = [each for each in sentences if each.is_erased]
    keys = keyring.fetch({each.key_id for each in redacted})
    if len(redacted) != document.redactions or any(keys.values()):
        return "A sentence was removed, but not by an erasure."
    end = 0
    for position, each in enumerate(sentences):
        text = each.content.text
        moved = (each.position, each.byte_start) != (position, end)
        end = each.byte_end if each.is_erased else end + len(text.encode())
        if (
            moved
            or each.byte_end != end
            or not (each.is_erased or proofs.leaf(each.content.salt, text) == each.leaf)
        ):
            return f"Sentence {position + 1} is not as it was stored."
    whole = "".join(each.content.text for each in sentences)
    if not redacted and document.content.sha256 != sha256(whole.encode()).hex():
        return "The document's text does not match its SHA-256."
    return None


def _receipt_fault(memory: Memory, document: Document, sentences: list[Sentence]) -> str | None:
    try:
        unseal.rows([memory])
        receipt = memory.receipt or {}
        cited, root = sentences[receipt["first"] : receipt["last"] + 1], base64.b64decode(document.root)
        given = receipt["proofs"]
        for sentence, proof in zip(proofs.proved(cited, len(given)), given, strict=True):
            if not proofs.proves(proof, bytes(sentence.leaf), sentence.position, document.size, root):
                return f"The proof for sentence {sentence.position + 1} does not lead to the root."
        if not cited or quoted(cited, receipt["byte_start"], receipt["byte_end"]) != memory.content.evidence:
            return "The evidence is not what stands at its place in the document."
        leaves = [bytes(each.leaf) for each in cited]
        if not proofs.prove_all(given, leaves, receipt["first"], document.size, root):
            return "The cited sentences do not lead to the root."
    except Damaged as error:
        return error.message
    except (KeyError, TypeError, ValueError):
        return "The receipt is malformed."
    return None
