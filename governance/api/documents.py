"""Source documents, and the receipts that cite them."""

import base64

from django.http import HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from governance.actions.add_document import NewDocument, add_document
from governance.api.replies import gives, reply
from governance.api.requests import Request, Scoped
from governance.queries import documents, receipts

router = Router()


class Stored(TypedDict):
    id: str
    sha256: str
    root: str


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


@router.post("/documents", **gives(Stored, 201))
def store_document(request: Request, body: NewDocument) -> HttpResponse:
    document = add_document(body, actor=request.auth)
    return reply({"id": document.uid, "sha256": document.content.sha256, "root": document.root}, 201)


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
                "leaf": base64.b64encode(each.leaf).decode(),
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
