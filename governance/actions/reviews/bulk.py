"""One choice for any number of reviews, and its undo. Each is an ordinary decision with a version check.

Both go in rounds, between which the tenant's writers get their turn. A caller that runs out of time is
told where to go on.
"""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from governance import inputs, judges
from governance.actions import trust
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews import decide, undo
from governance.errors import Conflict, Forbidden, Invalid, NotFound, Unavailable
from governance.models import Choice, Status
from governance.queries import access, reviews, unseal
from governance.queries.actors import DECIDERS, Actor

ROUND = 100  # bounds how long the tenant's writers wait
SECONDS = 10.0  # after which a call starts no further round
CHOICES = (Choice.OLD, Choice.NEW, Choice.BOTH)


@dataclass
class BulkResult:
    batch: int | None  # the bulk decision's number, once it has decided anything
    done: int = 0
    left: Counter[str] = field(default_factory=Counter)  # by cause
    remaining: dict[str, str] = field(default_factory=dict)  # versions that `decide_all` has not reached
    before: int | None = None  # where `take_back` goes on
    interruption: str = ""  # why it stopped short, if not for time


def require_choice(choice: str, actor: Actor) -> None:
    actor.require(DECIDERS, "decide reviews")
    if choice not in CHOICES:
        raise Invalid(f"choice: must be one of {', '.join(CHOICES)}")


def decide_all(
    versions: Mapping[str, str], choice: str, reason: str = "", *, actor: Actor, batch: int | None = None
) -> BulkResult:
    """Decide those that are still at the given versions, and leave the rest. `batch` goes on with one."""
    require_choice(choice, actor)
    if not versions:
        raise Invalid("Choose at least one review.")
    if batch and not access.reviews(actor).filter(bulk=batch, decided_by=actor.name, choice=choice).exists():
        raise Conflict("This bulk decision has been undone, so the rest is left open.", code="not_decided")
    result, deadline = BulkResult(batch, remaining=dict(versions)), time.monotonic() + SECONDS
    while True:
        decisions = {
            uid: inputs.parse(decide.Decision, {"choice": choice, "version": version, "reason": reason})
            for uid, version in islice(result.remaining.items(), ROUND)
        }
        try:
            part = _decide_round(decisions, choice, result.batch, actor)
        except Unavailable as problem:
            return _interrupted(result, problem)
        result.batch, result.done, result.left = part.batch, result.done + part.done, result.left + part.left
        for uid in decisions:
            del result.remaining[uid]
        if not result.remaining or time.monotonic() >= deadline:
            return result


def _decide_round(
    decisions: Mapping[str, decide.Decision], choice: str, batch: int | None, actor: Actor
) -> BulkResult:
    comparison = Comparison(judges.models(urgent=False) if choice in decide.LETTING_IN else None, actor)

    def work(change: Change) -> BulkResult:
        part, number = BulkResult(batch), batch or change.head.size + 1
        rows = sorted(access.reviews(actor).filter(uid__in=list(decisions)), key=lambda review: review.id)
        if len(rows) < len(decisions):
            raise NotFound("There is no such review.")
        found = reviews.cases(rows, actor=actor)
        comparison.confirm(change, [case.memory for case in found if case.memory.status == Status.PENDING])
        for case in found:
            uid = case.review.uid
            # A rejection changes nobody's rivals. After an acceptance they must be read again.
            current = case if choice == Choice.OLD else reviews.find(uid, actor=actor)
            try:
                decide.carry_out(change, current, decisions[uid], comparison, bulk=number)
                part.batch, part.done = number, part.done + 1
            except (Conflict, Forbidden) as problem:
                part.left[problem.message] += 1
        return part

    return comparison.run(work)


def take_back(batch: int, *, actor: Actor, before: int | None = None) -> BulkResult:
    """Undo what still stands of a bulk decision, newest first, but for what has been built on."""
    actor.require(DECIDERS, "undo decisions")
    if not (before or access.reviews(actor).filter(bulk=batch).exists()):
        raise Conflict("Nothing of this bulk decision is left to undo.", code="not_decided")
    result, deadline = BulkResult(batch, before=before), time.monotonic() + SECONDS
    while True:
        try:
            part = _undo_round(batch, result.before, actor)
        except Unavailable as problem:
            return _interrupted(result, problem)
        result.before, result.done, result.left = (
            part.before,
            result.done + part.done,
            result.left + part.left,
        )
        if not result.before or time.monotonic() >= deadline:
            return result


def _undo_round(batch: int, before: int | None, actor: Actor) -> BulkResult:
    comparison = Comparison(judges.models(urgent=False), actor)

    def work(change: Change) -> BulkResult:
        standing = access.reviews(actor).filter(bulk=batch).order_by("-id")
        rows = list((standing.filter(id__lt=before) if before else standing)[:ROUND])
        part, reopened = BulkResult(batch, before=rows[-1].id if len(rows) == ROUND else None), []
        returning = [uid for row in rows for uid, was in row.before.items() if was["status"] == Status.ACTIVE]
        comparison.confirm(change, unseal.memories(access.memories(actor).filter(uid__in=returning)))
        for case in reviews.cases(rows, actor=actor):
            try:
                undo.reopen(change, case, "", comparison)
                reopened.append(case.review)
            except (Conflict, Forbidden) as problem:
                part.left[problem.message] += 1
        trust.take_back(change, reopened)
        part.done = len(reopened)
        return part

    return comparison.run(work)


def _interrupted(result: BulkResult, problem: Unavailable) -> BulkResult:
    """Earlier rounds are committed, so the problem alone would be an untrue answer."""
    if not result.done:
        raise problem
    result.interruption = problem.message
    return result
