"""Documents by title, for callers that cite a source by their own name for it."""

from django.http import HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from governance import inputs
from governance.api.replies import gives, reply
from governance.api.requests import Request, Scoped
from governance.queries import titles

router = Router()


class TitleQuery(Scoped):
    title: inputs.Label


class TitledDocument(TypedDict):
    id: str
    sha256: str | None
    root: str


class TitleMatch(TypedDict):
    document: TitledDocument | None


@router.get("/document-titles", **gives(TitleMatch))
def find_document_by_title(request: Request, query: Query[TitleQuery]) -> HttpResponse:
    """The latest document that the caller's own source stored with exactly this title and scope."""
    found = titles.latest(query.title, actor=request.auth, scope=query.scope)
    return reply(
        {"document": found and {"id": found.uid, "sha256": found.content.sha256, "root": found.root}}
    )
