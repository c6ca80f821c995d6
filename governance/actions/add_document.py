"""Storing a source document, so that memories can cite it."""

import base64
from dataclasses import replace
from typing import NamedTuple

from pydantic import Field

from governance import inputs, limits
from governance.actions import sources
from governance.actions.change import changing
from governance.errors import Invalid, TooLarge
from governance.models import Document, DocumentContent, EventType, Sentence, SentenceContent
from governance.proofs.sealing import sha256
from governance.queries import access, markers
from governance.queries.actors import WRITERS, Actor
from governance.rules import text
from governance.rules.reasons import Reason
from governance.rules.tripwires import documents as tripwires
from governance.storage import tenants
from governance.storage.sentences import SealedSentences

_REFUSED_HINT = "Take that out, or store the document as private."
_FORBIDDEN_HINT = "Take that out."
_STORED_HINT = "The document is stored, and stays private. A write that cites a tripped sentence is held."


class NewDocument(inputs.Input):
    text: inputs.DocumentText
    title: inputs.Label | None = None
    origin: inputs.Label | None = Field(None, description="Where it came from, such as a URL or a ticket.")
    audience: inputs.Audience = "private"
    scope: inputs.Label | None = None


class AddedDocument(NamedTuple):
    document: Document
    reasons: list[Reason]  # the tripwires that it trips


class DocumentRefused(Invalid):
    def __init__(self, reasons: list[Reason]) -> None:
        first = reasons[0]
        message = f"{first.field}: trips the {first.code} tripwire, so the document was not stored."
        super().__init__(f"{message} {first.message} {first.hint}", code=first.code)
        self.reasons = reasons


def add_document(new: NewDocument, *, actor: Actor) -> AddedDocument:
    """No review can hold a document, so one that trips a tripwire is stored only if it is private."""
    actor.require(WRITERS, "add documents")
    pieces = text.sentences(new.text, at_most=limits.DOCUMENT_SENTENCES + 1)
    if len(pieces) > limits.DOCUMENT_SENTENCES:
        raise TooLarge(f"text: has more than the limit of {limits.DOCUMENT_SENTENCES} sentences")
    source = actor.source or sources.ensure(actor.name, actor=actor)
    document = Document(
        tenant=actor.tenant,
        source=source,
        scope=tenants.scope_digest(actor.tenant, new.scope),
        audience=access.audience_to_write(actor, new.audience, source.name),
        size=len(pieces),
    )
    document.content = DocumentContent(new.title, new.origin, new.scope, sha256(new.text.encode()).hex())
    is_shared = new.audience != "private"
    reasons = _tripwires(new.text, document.content, actor, _REFUSED_HINT if is_shared else _STORED_HINT)
    codes = sorted({reason.code for reason in reasons})
    forbidden = actor.settings.personal_data == "refuse" and "personal_data" in codes
    if forbidden:
        reasons = [replace(each, hint=_FORBIDDEN_HINT) for each in reasons if each.code == "personal_data"]
    if forbidden or (reasons and is_shared):
        with changing(actor=actor) as change:
            change.record(EventType.REFUSED, source=source, codes=codes, audience=document.audience)
        raise DocumentRefused(reasons)
    sentences = SealedSentences(document, pieces)
    document.root = base64.b64encode(sentences.root).decode()
    # Checked as one text, so that a name which a line break divides is still seen.
    whole = Sentence(scope=document.scope)
    whole.content = SentenceContent(new.text)
    markers.search_ahead([document, whole], actor.tenant)
    with changing(actor=actor) as change:
        change.refuse_erased_names([document, whole])
        document.created_at, document.added_seq = change.now, change.head.size + 1
        change.add(document)
        change.record(
            EventType.DOCUMENT_ADDED,
            source=source,
            commitment=document.commitment,
            document=document.uid,
            root=document.root,
            sentences=document.size,
            audience=document.audience,
            codes=codes or None,
        )
        first_id = change.draw_ids(document.size)
        change.flush()
        sentences.insert(first_id)
    return AddedDocument(document, reasons)


def _tripwires(body: str, labels: DocumentContent, actor: Actor, hint: str) -> list[Reason]:
    """They name the place and quote nothing: replies, and above all errors, end up in logs."""
    phrases, personal_data = actor.settings.injection_phrases, actor.settings.personal_data != "off"
    return [
        Reason(
            hit.code,
            f"In line {hit.line}: {hit.label}." if field == "text" else f"In the {field}: {hit.label}.",
            hint=hint,
            field=field,
        )
        for field, piece in [("text", body), *labels.texts()]
        for hit in tripwires.hits(piece, phrases, personal_data=personal_data)
    ]
