"""Proposing memories, and reserving keys."""

import re
from typing import Any

from django.http import HttpResponse
from ninja import Router
from pydantic import SkipValidation
from typing_extensions import TypedDict

from governance import clock, inputs, limits
from governance.actions import reads, reserve
from governance.actions.write import Outcome, Result, Write, write
from governance.api import batch_limit, problems, retries, shapes
from governance.api.replies import gives, reply
from governance.api.requests import Request, StrictParser
from governance.queries import disputes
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
    rule: str | None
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


def _judged(writes: list[Any], request: Request, seconds: float) -> list[Result]:
    """To be compared with a memory is not to read it, and neither is to be shown one's own write."""
    with reads.not_shown():
        results = write(writes, actor=request.auth, seconds=seconds, request=retries.identity(request))
    for each in results:
        reads.note([each.memory] if each.memory and each.outcome == Outcome.DUPLICATE else [])
        reads.note(each.current[-limits.RIVALS_SHOWN :])
    return results


def _verdicts(results: list[Result], actor: Actor) -> list[Verdict]:
    # Nothing can contest a memory that has just been admitted with nothing against it: that spares a query.
    met = [
        each.memory for each in results if each.memory and (each.reasons or each.outcome != Outcome.ADMITTED)
    ]
    disputed = disputes.among([*met, *(memory for each in results for memory in each.current)])
    return [
        {
            "outcome": each.outcome,
            "memory": shapes.memories([each.memory], actor, disputed)[0] if each.memory else None,
            "review": each.review.uid if each.review else None,
            "rule": each.rule,
            "reasons": [shapes.reason(reason) for reason in each.reasons],
            "current": shapes.holders(each.current, actor, disputed),
            "dry_run": each.dry_run,
        }
        for each in results
    ]


def _preferred_wait(request: Request) -> float:
    """RFC 7240, 4.3."""
    asked = re.search(r"\bwait\s*=\s*(\d{1,9})", request.headers.get("Prefer", ""), re.IGNORECASE)
    return min(int(asked[1]), limits.BATCH_SECONDS) if asked else limits.BATCH_SECONDS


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
    [result] = _judged([StrictParser().parse_body(request)], request, limits.JUDGING_SECONDS)
    [verdict] = _verdicts([result], request.auth)
    if result.problem:
        return problems.respond(result.problem, **verdict)
    return reply(verdict, _STATUS[result.outcome])


@router.post("/memories/batch", **gives(Verdicts))
def propose_many(request: Request, body: Batch) -> HttpResponse:
    """One result per write, in order, as if they were sent one by one.

    With `Prefer: wait=SECONDS`, writes that the models have not reached by then are `not_judged`.
    """
    actor, seconds = request.auth, _preferred_wait(request)
    with batch_limit.taken(actor.tenant.id, len(body.writes), seconds) as left:
        return reply({"results": _verdicts(_judged(body.writes, request, left), actor)})


@router.post("/reservations", **gives(Reservation, 201))
def reserve_key(request: Request, body: reserve.Reserve) -> HttpResponse:
    """A token with which a later write succeeds only if the key has not changed."""
    made = reserve.reserve(body, actor=request.auth)
    current = shapes.holders(made.current, request.auth)
    return reply({"token": made.token, "expires_at": clock.rfc3339(made.expires_at), "current": current}, 201)
