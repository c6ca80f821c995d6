"""Trying a policy on history."""

from django.http import HttpResponse
from ninja import Router
from typing_extensions import TypedDict

from governance.actions.policy_trial import Proposed, try_policy
from governance.actions.policy_trial.report import ASSUMED, Shift
from governance.api import shapes
from governance.api.replies import gives, reply
from governance.api.requests import Request

router = Router()


class TrialExample(TypedDict):
    memory: str
    source: str
    text: str
    reasons: list[str]


class TrialChange(TypedDict):
    was: str
    would_be: str
    count: int
    rejected: int
    examples: list[TrialExample]


class TrialUnknown(TypedDict):
    code: str
    count: int
    message: str


class PolicyTrial(TypedDict):
    tried: int
    since: str | None
    cut_short: bool
    was: dict[str, int]
    would_be: dict[str, int]
    changes: list[TrialChange]
    unknown: list[TrialUnknown]
    assumed: list[str]


def _change(shift: Shift) -> TrialChange:
    return {
        "was": shift.was,
        "would_be": shift.would_be,
        "count": shift.count,
        "rejected": shift.rejected,
        "examples": [
            {
                "memory": each.memory.uid,
                "source": each.memory.source.name,
                "text": each.memory.content.text,
                "reasons": each.codes,
            }
            for each in shift.examples
        ],
    }


@router.post("/policy/trial", **gives(PolicyTrial))
def try_on_history(request: Request, body: Proposed) -> HttpResponse:
    """What the latest writes would have come to under these settings. Nothing is saved."""
    trial = try_policy(body, actor=request.auth)
    unknown = [{"code": why, "count": n, "message": why.sentence} for why, n in trial.unknown.items()]
    return reply(
        {
            "tried": trial.tried,
            "since": shapes.time(trial.since),
            "cut_short": trial.cut_short,
            "was": trial.was,
            "would_be": trial.would_be,
            "changes": [_change(each) for each in trial.changes],
            "unknown": unknown,
            "assumed": ASSUMED,
        }
    )
