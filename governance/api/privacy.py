"""The privacy desk: requests by due date, legal holds, lifts, and all that is held on a person."""

from typing import Literal

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from governance import clock, inputs
from governance.actions.privacy import legal_holds as hold_actions
from governance.actions.privacy import lifts
from governance.actions.privacy.legal_holds import NewHold
from governance.api import shapes
from governance.api.replies import Listing, gives, listing, reply
from governance.api.requests import Paged, Request
from governance.models import LegalHold, Note
from governance.queries import legal_holds, people

router = Router()


class HoldQuery(Paged):
    status: Literal["active", "released"] | None = None


class Release(inputs.Input):
    reason: inputs.Reason | None = None


class Consent(inputs.Input):
    reason: inputs.Reason = Field(description="How the person agreed to be remembered again.")


class HoldShape(TypedDict):
    id: str
    kind: str
    status: str
    subject: str | None
    aliases: list[str]
    scope: str | None
    memory: str | None
    reason: str | None
    placed_by: str
    placed_at: str
    released_by: str | None
    released_at: str | None
    release_reason: str | None


class LiftShape(TypedDict):
    id: str
    lifted_by: str
    lifted_at: str
    also_lifted: list[str]
    still_refused_by: list[str]


class PersonShape(TypedDict):
    subject: str | None
    scope: str | None
    memories: list[str]
    documents: list[str]
    mentioned_in: list[str]
    possible: list[str]
    written_by: dict[str, int]
    requests: list[str]
    holds: list[HoldShape]
    certificates: list[str]


def _text(note: Note | None) -> str | None:
    return (note.content.text or None) if note else None


def _hold(hold: LegalHold) -> HoldShape:
    content = hold.content
    return {
        "id": hold.uid,
        "kind": hold.kind,
        "status": "released" if hold.released_at else "active",
        "subject": content.subject,
        "aliases": content.aliases,
        "scope": "" if content.unscoped else content.scope_name,
        "memory": hold.memory_uid or None,
        "reason": _text(hold.note),
        "placed_by": hold.placed_by,
        "placed_at": clock.rfc3339(hold.placed_at),
        "released_by": hold.released_by or None,
        "released_at": shapes.time(hold.released_at),
        "release_reason": _text(hold.release_note),
    }


@router.post("/holds", **gives(HoldShape, 201))
def place_hold(request: Request, body: NewHold) -> HttpResponse:
    """Until it is released, no erasure or retention touches what it covers, whenever that was written."""
    return reply(_hold(hold_actions.place(body, actor=request.auth)), 201)


@router.get("/holds", **gives(Listing[HoldShape]))
def list_holds(request: Request, query: Query[HoldQuery]) -> HttpResponse:
    """Newest first."""
    return listing(legal_holds.listed(actor=request.auth, **query.model_dump()), _hold)


@router.get("/holds/{id}", **gives(HoldShape))
def read_hold(request: Request, id: str) -> HttpResponse:
    return reply(_hold(legal_holds.find(id, actor=request.auth)))


@router.post("/holds/{id}/release", **gives(HoldShape))
def release_hold(request: Request, id: str, body: Release = Release()) -> HttpResponse:
    """The hold's own copy of the name and scope is destroyed."""
    return reply(_hold(hold_actions.release(id, body.reason or "", actor=request.auth)))


@router.post("/erasures/{id}/lift", **gives(LiftShape))
def lift_erasure(request: Request, id: str, body: Consent) -> HttpResponse:
    """The person, or the scope, may be written about again. Nothing erased returns."""
    done = lifts.lift(id, body.reason, actor=request.auth)
    return reply(
        {
            "id": id,
            "lifted_by": done.lift.lifted_by,
            "lifted_at": clock.rfc3339(done.lift.lifted_at),
            "also_lifted": done.also_lifted,
            "still_refused_by": done.still_refused_by,
        }
    )


@router.post("/people/lookup", **gives(PersonShape))
def look_up_person(request: Request, body: people.Who) -> HttpResponse:
    """It changes nothing, and is a POST so that no name enters a URL. 409 with `candidates` if ambiguous."""
    file = people.file_on(body, actor=request.auth)
    return reply(
        {
            "subject": file.name,
            "scope": file.scope,
            "memories": [each.uid for each in file.memories],
            "documents": [each.uid for each in file.documents],
            "mentioned_in": [each.uid for each in file.mentioned_in],
            "possible": [each.id for each in file.possible],
            "written_by": file.written_by,
            "requests": [each.uid for each in file.requests],
            "holds": [_hold(each) for each in file.holds],
            "certificates": [each.uid for each in file.certified],
        }
    )
