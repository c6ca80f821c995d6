"""Suggested rules, rules, and spot checks."""

from datetime import timedelta
from typing import Literal

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from governance import clock, inputs
from governance.actions.learning import reopen, spot_checks
from governance.actions.learning import rules as rule_actions
from governance.actions.learning.rules import NewRule
from governance.api import shapes
from governance.api.replies import Listing, gives, reply
from governance.api.requests import Moment, Paged, Request
from governance.models import Rule, RuleStatus
from governance.queries.actors import Actor
from governance.queries.learning import rules, suggestions, verdicts
from governance.queries.paging import Page
from governance.rules.learning import ErrorRate, Terms

router = Router()


class RuleQuery(Paged):
    status: RuleStatus | None = None


class CheckQuery(Paged):
    status: Literal["open", "right", "wrong"] = "open"


class RateQuery(inputs.Input):
    days: int = Field(30, ge=1, le=3650)


class Retire(inputs.Input):
    reason: inputs.Reason | None = None


class Reopen(inputs.Input):
    since: Moment | None = Field(None, description="Only what it settled from then on.")


class TermsShape(TypedDict):
    description: str
    source: str
    reasons: list[str]
    against: str
    choice: str
    category: str | None
    kind: str | None
    key: str | None
    key_prefix: str | None


class BacktestShape(TermsShape):
    matched: int
    agreed: int
    disagreeing: list[str]


class SuggestionShape(BacktestShape):
    id: str


class RateShape(TypedDict):
    checked: int
    wrong: int
    rate: float | None
    low: float
    high: float


class RatesShape(TypedDict):
    rule: RateShape
    trust: RateShape
    model: RateShape


class RuleShape(TermsShape):
    id: str
    status: str
    learnt: bool
    watched: bool
    settled: int
    checks: RateShape
    added_by: str
    added_at: str
    ended_by: str | None
    ended_at: str | None


class ReopenedShape(TypedDict):
    reopened: int
    left: int
    more: bool


class AutomaticVerdictShape(TypedDict):
    id: str
    decider: str
    rule: str | None
    choice: str
    at: str
    memory: shapes.Memory
    rivals: list[shapes.Memory]
    answer: str | None
    answered_by: str | None
    reason: str | None
    review: str | None
    review_status: str | None


def _terms(terms: Terms) -> TermsShape:
    labels = {terms.label: terms.value or None}
    return {
        "description": terms.sentence,
        "source": terms.source,
        "reasons": sorted(terms.reasons),
        "against": terms.against,
        "choice": terms.choice,
        "category": labels.get("category"),
        "kind": labels.get("kind"),
        "key": labels.get("key"),
        "key_prefix": labels.get("key_prefix"),
    }


def _backtest(found: suggestions.Backtest) -> BacktestShape:
    dissent = [each.uid for each in found.disagreeing]
    return {**_terms(found.terms), "matched": found.matched, "agreed": found.agreed, "disagreeing": dissent}


def _rate(of: ErrorRate) -> RateShape:
    return {"checked": of.checked, "wrong": of.wrong, "rate": of.rate, "low": of.low, "high": of.high}


def _rules(found: list[Rule]) -> list[RuleShape]:
    return [
        {
            "id": rule.uid,
            **_terms(rule.terms),
            "status": rule.state,
            "learnt": rule.learnt,
            "watched": rule.watched,
            "settled": settled,
            "checks": _rate(checks),
            "added_by": rule.added_by,
            "added_at": clock.rfc3339(rule.added_at),
            "ended_by": rule.ended_by or None,
            "ended_at": shapes.time(rule.ended_at),
        }
        for rule, settled, checks in rules.records(found)
    ]


def _verdicts(found: list[verdicts.Settled], actor: Actor) -> list[AutomaticVerdictShape]:
    rows = {row.uid: row for each in found for row in (each.memory, *each.rivals)}
    shown = dict(zip(rows, shapes.memories(list(rows.values()), actor), strict=True))
    return [
        {
            "id": row.uid,
            "decider": row.decider,
            "rule": row.rule.uid if row.rule else None,
            "choice": row.choice,
            "at": clock.rfc3339(row.at),
            "memory": shown[row.memory.uid],
            "rivals": [shown[uid] for uid in row.rivals],
            "answer": row.answer or None,
            "answered_by": row.answered_by or None,
            "reason": (row.note.content.text or None) if row.note else None,
            "review": row.review.uid if row.review else None,
            "review_status": row.review.status if row.review else None,
        }
        for row in (each.verdict for each in found)
    ]


def _verdict_page(page: Page[verdicts.Settled], actor: Actor) -> HttpResponse:
    return reply({"items": _verdicts(page.items, actor), "next": page.next})


@router.get("/policy/suggestions", **gives(Listing[SuggestionShape]))
def list_suggestions(request: Request) -> HttpResponse:
    """Rules that people's latest decisions bear out, each with its backtest."""
    found = suggestions.listed(actor=request.auth)
    return reply({"items": [{"id": each.id, **_backtest(each)} for each in found], "next": None})


@router.post("/policy/suggestions/{id}/adopt", **gives(RuleShape))
def adopt_suggestion(request: Request, id: str) -> HttpResponse:
    return reply(_rules([rule_actions.adopt(id, actor=request.auth)])[0])


@router.post("/policy/backtest", **gives(BacktestShape))
def backtest_rule(request: Request, body: NewRule) -> HttpResponse:
    """How a rule would have agreed with people. Nothing is stored."""
    return reply(_backtest(suggestions.backtest(body.terms, actor=request.auth)))


@router.get("/policy/rules", **gives(Listing[RuleShape]))
def list_rules(request: Request, query: Query[RuleQuery]) -> HttpResponse:
    """Newest first."""
    page = rules.listed(**query.model_dump(), actor=request.auth)
    return reply({"items": _rules(page.items), "next": page.next})


@router.post("/policy/rules", **gives(RuleShape, 201))
def add_rule(request: Request, body: NewRule) -> HttpResponse:
    return reply(_rules([rule_actions.add(body, actor=request.auth)])[0], 201)


@router.get("/policy/rules/{id}", **gives(RuleShape))
def read_rule(request: Request, id: str) -> HttpResponse:
    return reply(_rules([rules.find(id, actor=request.auth)])[0])


@router.get("/policy/rules/{id}/verdicts", **gives(Listing[AutomaticVerdictShape]))
def list_rule_verdicts(request: Request, id: str, query: Query[Paged]) -> HttpResponse:
    """What it settled, newest first."""
    actor = request.auth
    return _verdict_page(
        verdicts.of_rule(rules.find(id, actor=actor), **query.model_dump(), actor=actor), actor
    )


@router.post("/policy/rules/{id}/retire", **gives(RuleShape))
def retire_rule(request: Request, id: str, body: Retire = Retire()) -> HttpResponse:
    return reply(_rules([rule_actions.retire(id, body.reason or "", actor=request.auth)])[0])


@router.post("/policy/rules/{id}/reopen", **gives(ReopenedShape))
def reopen_rule_verdicts(request: Request, id: str, body: Reopen = Reopen()) -> HttpResponse:
    """Send what a retired or stopped rule settled to the queue. While `more` is true, call again."""
    return reply(vars(reopen.all_of(id, body.since, actor=request.auth)))


@router.get("/spot-checks", **gives(Listing[AutomaticVerdictShape]))
def list_spot_checks(request: Request, query: Query[CheckQuery]) -> HttpResponse:
    """Newest first."""
    return _verdict_page(verdicts.checks(**query.model_dump(), actor=request.auth), request.auth)


@router.get("/spot-checks/{id}", **gives(AutomaticVerdictShape))
def read_spot_check(request: Request, id: str) -> HttpResponse:
    return reply(_verdicts([verdicts.find_check(id, actor=request.auth)], request.auth)[0])


@router.post("/spot-checks/{id}/answer", **gives(AutomaticVerdictShape))
def answer_spot_check(request: Request, id: str, body: spot_checks.Answer) -> HttpResponse:
    """A wrong verdict that still stands is reopened as `review`, which `choice` decides at once."""
    return reply(_verdicts([spot_checks.answer(id, body, actor=request.auth)], request.auth)[0])


@router.get("/error-rates", **gives(RatesShape))
def read_error_rates(request: Request, query: Query[RateQuery]) -> HttpResponse:
    """What spot checks found of the last days' verdicts, with 95% intervals."""
    found = verdicts.error_rates(clock.now() - timedelta(days=query.days), actor=request.auth)
    return reply({decider.value: _rate(rate) for decider, rate in found.items()})
