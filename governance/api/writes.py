"""Proposing memories, and reserving keys."""

from typing import Any

from django.http import HttpResponse
from ninja import Router
from pydantic import SkipValidation
from typing_extensions import TypedDict

from governance import clock, inputs
from governance.actions import reserve
from governance.actions.write import Outcome, Result, Write, write
from governance.api import problems, shapes, turns
from governance.api.replies import gives, reply
from governance.api.requests import Request, StrictParser
from governance.queries.actors import Actor

router = Router()

_STATUS = {
    Outcome.ADMITTED: 201,
    Outcome.DUPLICATE: 200,
    Outcome.QUARANTINED: 202,
    Outcome.OUTRANKED: 409,
    Outcome.STALE: 409,
    Outcome.REFUSED: 422,
}


class Verdict(TypedDict):
    outcome: Outcome
    memory: shapes.Memory | None
    review: str | None
    reasons: list[shapes.Reason]
    current: list[shapes.Memory]
    dry_run: bool


class Verdicts(TypedDict):
    results: list[Verdict]


class Reservation(TypedDict):
    token: str
    expires_at: str
    current: list[shapes.Memory]


class Batch(inputs.Input):
    writes: list[SkipValidation[Write]]  # the pipeline parses each, so that a bad one spoils no other


def _verdict(result: Result, actor: Actor) -> Verdict:
    return {
        "outcome": result.outcome,
        "memory": shapes.memory(result.memory, actor) if result.memory else None,
        "review": result.review.uid if result.review else None,
        "reasons": [shapes.reason(each) for each in result.reasons],
        "current": shapes.memories(result.current, actor),
        "dry_run": result.dry_run,
    }


def _one_write() -> dict[str, Any]:
    options = gives(Verdict, *sorted(set(_STATUS.values())))
    responses = options["openapi_extra"]["responses"]
    responses[422] = {"content": responses["default"]["content"]}
    schema = Write.model_json_schema()
    options["openapi_extra"]["requestBody"] = {
        "required": True,
        "content": {"application/json": {"schema": schema}},
    }
    return options


@router.post("/memories", **_one_write())
def propose(request: Request) -> HttpResponse:
    """Propose one memory. A write that could not be judged is a problem with the verdict's fields too."""
    [result] = write([StrictParser().parse_body(request)], actor=request.auth)
    verdict = _verdict(result, request.auth)
    if result.problem:
        return problems.respond(result.problem, **verdict)
    return reply(verdict, _STATUS[result.outcome])


@router.post("/memories/batch", **gives(Verdicts))
def propose_many(request: Request, body: Batch) -> HttpResponse:
    """One result per write, in order, as if they were sent one by one."""
    actor = request.auth
    with turns.taken(actor.tenant.id, len(body.writes)):
        return reply({"results": [_verdict(each, actor) for each in write(body.writes, actor=actor)]})


@router.post("/reservations", **gives(Reservation, 201))
def reserve_key(request: Request, body: reserve.Reserve) -> HttpResponse:
    """A token with which a later write succeeds only if the key has not changed."""
    made = reserve.reserve(body, actor=request.auth)
    current = shapes.memories(made.current, request.auth)
    return reply({"token": made.token, "expires_at": clock.rfc3339(made.expires_at), "current": current}, 201)
