"""Who read what."""

from django.http import HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from governance import clock
from governance.actions.reads import note_search
from governance.api.replies import Listing, gives, listing
from governance.api.requests import Paged, Request
from governance.models import reads as models
from governance.queries import reads

router = Router()


class ReadQuery(reads.ReadFilter, Paged):
    pass


class Read(TypedDict):
    at: str
    actor: str
    reader: models.Reader
    token: str | None
    kind: models.ReadKind
    route: str
    memories: list[str]
    documents: list[str]
    everything: bool


@router.get("/reads", **gives(Listing[Read]))
def list_reads(request: Request, query: Query[ReadQuery]) -> HttpResponse:
    """Newest first, for an admin or auditor."""
    if query.subject:
        note_search()
    return listing(reads.listed(query, actor=request.auth, limit=query.limit, cursor=query.cursor), _shape)


def _shape(read: models.Read) -> Read:
    return {
        "at": clock.rfc3339(read.at),
        "actor": read.actor,
        "reader": models.Reader(read.reader),
        "token": read.token or None,
        "kind": models.ReadKind(read.kind),
        "route": read.route,
        "memories": read.memories,
        "documents": read.documents,
        "everything": read.everything,
    }
