"""Erasures, and the requests for them."""

from typing import Any, Literal, NotRequired

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field, StrictBool
from typing_extensions import TypedDict

from governance import clock, inputs
from governance.actions import erase
from governance.api import shapes
from governance.api.certificates import Certificate, Check
from governance.api.replies import Listing, gives, listing, reply
from governance.api.requests import Request, ScopedPage
from governance.models import Erasure, ErasureStatus, Memory
from governance.queries import closure, deadlines, erasure_previews, erasures, legal_holds
from governance.queries.actors import Actor
from governance.queries.closure import Target

router = Router()


class Confirmation(inputs.Input):
    previewed: str | None = Field(
        None,
        pattern="^[0-9a-f]{32}$",
        description="A preview's `fingerprint`. If other records would go now, none does: 409.",
    )
    wait: StrictBool = Field(True, description="If false, a large erasure answers 202 and goes on by itself.")


class Asked(Target, Confirmation):
    dry_run: StrictBool = Field(False, description="Only preview it. For admins and auditors.")
    request_only: StrictBool = Field(False, description="Only file a request, even with an admin's token.")

    @property
    def target(self) -> Target:
        return Target.model_construct(**self.model_dump(include=set(Target.model_fields), exclude_unset=True))


class Approval(Confirmation):
    target: Target | None = Field(None, description="Replaces the request's own, to add a scope or ids.")


class Refusal(inputs.Input):
    reason: inputs.Reason | None = None


class ErasureQuery(ScopedPage):
    status: ErasureStatus | None = None
    due: Literal["first", "overdue"] | None = Field(
        None, description="Only open requests, or only overdue ones, in the order in which they fall due."
    )


class Possible(TypedDict):
    id: str
    kind: str
    text: str
    why: str
    explanation: str


class Preview(TypedDict):
    subject: str | None
    scope: str | None
    fingerprint: str
    holds: list[str]
    other_scopes: list[str]
    counts: dict[str, int]
    memories: list[str]
    documents: list[str]
    bystanders: list[str]
    possible: list[Possible]
    possible_cut_short: bool


class ErasureOutcome(TypedDict):
    id: str
    status: str
    certificate: NotRequired[Certificate]
    subject_salt: NotRequired[str]


class FirstApproval(TypedDict):
    by: str
    at: str
    reason: str | None


class ErasureShape(TypedDict):
    id: str
    kind: str
    status: str
    target: dict[str, Any] | None
    reason: str | None
    requested_by: str
    requested_at: str
    due_at: str
    overdue: bool
    lifted_at: str | None
    decided_by: str | None
    decided_at: str | None
    first_approval: FirstApproval | None
    progress: dict[str, int] | None
    checks: list[Check]


def _erasure(erasure: Erasure, actor: Actor) -> ErasureShape:
    target, first = erasures.target_of(erasure), erasures.first_approval(erasure)
    return {
        "id": erasure.uid,
        "kind": erasure.kind,
        "status": erasure.status,
        "target": target.model_dump(exclude={"reason"}, exclude_defaults=True) if target else None,
        "reason": erasures.reason_of(erasure) or None,
        "requested_by": erasure.requested_by,
        "requested_at": clock.rfc3339(erasure.requested_at),
        "due_at": clock.rfc3339(deadlines.due_at(erasure, actor=actor)),
        "overdue": deadlines.is_overdue(erasure, actor=actor),
        "lifted_at": shapes.time(erasure.lift.lifted_at) if hasattr(erasure, "lift") else None,
        "decided_by": erasure.decided_by or None,
        "decided_at": shapes.time(erasure.decided_at),
        "first_approval": FirstApproval(by=first.by, at=clock.rfc3339(first.at), reason=first.reason or None)
        if first
        else None,
        "progress": erasures.progress(erasure),
        "checks": erasure.checks,
    }


def _preview(found: closure.Closure, actor: Actor) -> Preview:
    return {
        "subject": found.person.names[0] if found.person else None,
        "scope": found.person.scope_name if found.person else found.target.scope,
        "fingerprint": erasure_previews.fingerprint(found),
        "holds": [each.uid for each in legal_holds.against(found, actor=actor)],
        "other_scopes": erasure_previews.other_scopes(found, actor),
        "counts": erasure_previews.counts(found),
        "memories": [each.uid for each in found.erased_of(Memory)],
        "documents": [each.uid for each in found.documents.values()],
        "bystanders": [each.uid for each in found.bystanders.values()],
        "possible": [
            Possible(id=each.id, kind=each.kind, text=each.text, why=each.why, explanation=each.explanation)
            for each in found.possible
        ],
        "possible_cut_short": False,  # every record is searched
    }


def _outcome(outcome: erase.ErasureResult) -> HttpResponse:
    if outcome.certificate is None and outcome.subject_salt:
        begun = {"status": outcome.erasure.status, "subject_salt": outcome.subject_salt}
        return reply({"id": outcome.erasure.uid, **begun}, 202)
    if outcome.certificate is None:
        # "Requested" even if it was fulfilled at once: an agent is not told what is held.
        return reply({"id": outcome.erasure.uid, "status": ErasureStatus.REQUESTED}, 202)
    done = {"certificate": outcome.certificate, "subject_salt": outcome.subject_salt}
    return reply({"id": outcome.erasure.uid, "status": outcome.erasure.status, **done}, 201)


@router.post(
    "/erasures",
    **gives(ErasureOutcome, 201, 202)
    | {"response": {200: Preview, 201: ErasureOutcome, 202: ErasureOutcome}},
)
def start_erasure(request: Request, body: Asked) -> HttpResponse:
    """An admin gets 201 and the certificate; 404 if nothing is held, 409 with `candidates` if ambiguous.

    Anyone else's call, and an admin's where the tenant wants a second admin, files a request: 202.
    """
    if body.dry_run:
        return reply(_preview(erasure_previews.preview(body.target, actor=request.auth), request.auth))
    if body.request_only:
        return _outcome(erase.ErasureResult(erase.request(body.target, actor=request.auth)))
    return _outcome(erase.erase(body.target, actor=request.auth, previewed=body.previewed, wait=body.wait))


@router.get("/erasures", **gives(Listing[ErasureShape]))
def list_erasures(request: Request, query: Query[ErasureQuery]) -> HttpResponse:
    """Newest first. `status=requested` gives those that wait for an admin."""
    statuses = [query.status] if query.status else []
    actor, rest = request.auth, query.model_dump(exclude={"status", "due"})
    if query.due:
        page = deadlines.waiting(statuses, actor=actor, overdue=query.due == "overdue", **rest)
    else:
        page = erasures.listed(statuses, actor=actor, **rest)
    return listing(page, lambda each: _erasure(each, actor))


@router.get("/erasures/{id}", **gives(ErasureShape))
def read_erasure(request: Request, id: str) -> HttpResponse:
    return reply(_erasure(erasures.find(id, actor=request.auth), request.auth))


@router.post("/erasures/{id}/approve", **gives(ErasureOutcome, 201, 202))
def approve_erasure(request: Request, id: str, body: Approval = Approval()) -> HttpResponse:
    """202 if a second admin must approve it too."""
    return _outcome(
        erase.approve(id, body.target, actor=request.auth, previewed=body.previewed, wait=body.wait)
    )


@router.post("/erasures/{id}/decline", **gives(ErasureShape))
def decline_erasure(request: Request, id: str, body: Refusal = Refusal()) -> HttpResponse:
    return reply(_erasure(erase.decline(id, body.reason or "", actor=request.auth), request.auth))


@router.post("/erasures/{id}/redact", **gives(ErasureShape))
def redact_erasure(request: Request, id: str) -> HttpResponse:
    """Erase a closed one's reasons and, if it was declined, its name."""
    erase.erase_paperwork(id, actor=request.auth)
    return reply(_erasure(erasures.find(id, actor=request.auth), request.auth))


@router.post("/erasures/{id}/resume", **gives(ErasureShape))
def resume_erasure(request: Request, id: str) -> HttpResponse:
    """Go on with one that was cut short, or probe a failed one again."""
    return reply(_erasure(erase.resume(id, actor=request.auth), request.auth))
