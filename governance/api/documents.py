"""Source documents, and the receipts that cite them."""

from django.http import HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from governance import inputs, models
from governance.actions.add_document import DocumentRefused, NewDocument, add_document
from governance.api import problems, shapes
from governance.api.replies import gives, reply
from governance.api.requests import Request, Scoped
from governance.proofs.certificates import encode
from governance.queries import documents, receipts, titles

router = Router()


class TitleQuery(Scoped):
    title: inputs.Label


class Stored(TypedDict):
    id: str
    sha256: str | None  # destroyed at the first redaction
    root: str


class Added(Stored):
    reasons: list[shapes.Reason]


class TitleMatch(TypedDict):
    document: Stored | None


class Sentence(TypedDict):
    position: int
    text: str | None
    leaf: str
    salt: str | None


class Document(TypedDict):
    id: str
    root: str
    size: int
    title: str | None
    origin: str | None
    sentences: list[Sentence]


class Checked(TypedDict):
    checked: int
    failed: list[str]


def _stored(document: models.Document) -> Stored:
    return {"id": document.uid, "sha256": document.content.sha256, "root": document.root}


@router.post("/documents", **gives(Added, 201))
def store_document(request: Request, body: NewDocument) -> HttpResponse:
    """One that trips a tripwire is stored with `reasons` if it is private, and refused with them if not."""
    try:
        document, reasons = add_document(body, actor=request.auth)
    except DocumentRefused as refusal:
        return problems.respond(refusal, reasons=[shapes.reason(each) for each in refusal.reasons])
    return reply({**_stored(document), "reasons": [shapes.reason(each) for each in reasons]}, 201)


@router.get("/document-titles", **gives(TitleMatch))
def find_document_by_title(request: Request, query: Query[TitleQuery]) -> HttpResponse:
    """The latest document that the caller's own source stored with exactly this title and scope."""
    found = titles.latest(query.title, actor=request.auth, scope=query.scope)
    return reply({"document": _stored(found) if found else None})


@router.get("/documents/{id}", **gives(Document))
def read_document(request: Request, id: str, query: Query[Scoped]) -> HttpResponse:
    """Of a document that is not shared with it, an agent gets the sentences that memories cite."""
    document, sentences, whole = documents.read(id, actor=request.auth, scope=query.scope)
    shown: Document = {
        "id": document.uid,
        "root": document.root,
        "size": document.size,
        "title": document.content.title if whole else None,
        "origin": document.content.origin if whole else None,
        "sentences": [
            {
                "position": each.position,
                "text": each.content.text or None,
                "leaf": encode(bytes(each.leaf)),
                "salt": each.content.salt or None,
            }
            for each in sentences
        ],
    }
    return reply(shown)


@router.post("/receipts/verify", **gives(Checked))
def verify_receipts(request: Request, body: Scoped = Scoped()) -> HttpResponse:
    """Check each receipt against its document as stored now. Erased memories are left out."""
    report = receipts.verify(actor=request.auth, scope=body.scope)
    return reply({"checked": report.checked, "failed": list(report.failed)})
