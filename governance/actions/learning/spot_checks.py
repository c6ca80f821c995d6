"""A person's answer to a spot check, and what follows from it. `write/sampling.py` draws them."""

from contextlib import suppress
from typing import Literal, Self

from pydantic import Field, model_validator

from governance import inputs, judges
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.learning import reopen, rules
from governance.actions.reviews import decide
from governance.errors import Conflict, Forbidden, Invalid, Unavailable
from governance.models import CheckAnswer, Choice, EventType, Rule, RuleStatus
from governance.queries import reviews
from governance.queries.actors import DECIDERS, Actor
from governance.queries.learning import verdicts
from governance.queries.learning.verdicts import Settled
from governance.rules import learning


class Answer(inputs.Input):
    answer: CheckAnswer
    choice: Literal["new", "old", "both", "neither"] | None = Field(
        None, description="Puts a wrong verdict right. Without it, the write goes to the queue."
    )
    reason: inputs.Reason | None = None

    @model_validator(mode="after")
    def _choice_goes_with_wrong(self) -> Self:
        if self.choice and self.answer != CheckAnswer.WRONG:
            raise ValueError("choice: goes only with the answer `wrong`")
        return self


def corrections(check: Settled) -> list[str]:
    """The choices that would have been another verdict."""
    choices = ("new", "old", "both", "neither") if check.rivals else ("new", "old")
    return [each for each in choices if each != check.verdict.choice]


def answer(uid: str, given: Answer, *, actor: Actor) -> Settled:
    """A wrong verdict is reopened, if it still stands. An answer as such moves no source's trust."""
    actor.require(DECIDERS, "answer spot checks")
    is_wrong = given.answer == CheckAnswer.WRONG
    comparison = Comparison(judges.models() if is_wrong else None, actor)

    def work(change: Change) -> str | None:
        check = verdicts.find_check(uid, actor=actor)
        verdict = check.verdict
        _require_answerable(check, given, actor)
        verdict.answer, verdict.answered_by, verdict.answered_at = given.answer, actor.name, change.now
        verdict.note = change.note(given.reason or "", check.memory)
        change.save(verdict)
        change.record(
            EventType.SPOT_CHECK_ANSWERED,
            memory=check.memory,
            note=verdict.note,
            verdict=verdict.uid,
            answer=str(given.answer),
        )
        if verdict.rule:
            _weigh(change, verdict.rule, verdict.id, is_wrong)
        return reopen.reopen(change, verdict, comparison, None).uid if is_wrong and check.stands else None

    if (review := comparison.run(work)) and given.choice:
        _put_right(review, verdicts.find_check(uid, actor=actor), given, actor)
    return verdicts.find_check(uid, actor=actor)


def _require_answerable(check: Settled, given: Answer, actor: Actor) -> None:
    if check.memory.source.name == actor.name:
        raise Forbidden("Nobody checks the verdict on their own write.", code="own_write")
    if check.verdict.answer:
        message = f"{check.verdict.answered_by} has already found this verdict {check.verdict.answer}."
        raise Conflict(message, code="already_answered")
    if check.memory.is_erased:
        raise Conflict("The write has been erased, so its verdict cannot be checked.", code="erased")
    if given.choice and given.choice not in (allowed := corrections(check)):
        raise Invalid(f"choice: to put this verdict right, it must be one of {', '.join(allowed)}")


def _weigh(change: Change, rule: Rule, verdict_id: int, is_wrong: bool) -> None:
    if rule.status != RuleStatus.ACTIVE:
        return
    earlier = rule.verdicts.filter(answered_at__isnull=False).exclude(id=verdict_id)
    latest = earlier.order_by("-answered_at", "-id").values_list("answer", flat=True)
    wrong = [is_wrong, *(each == CheckAnswer.WRONG for each in latest[: learning.CHECKS_WEIGHED - 1])]
    if learning.must_stop(wrong):
        rules.end(change, rule, RuleStatus.STOPPED)
        change.record(
            EventType.RULE_STOPPED, source=rule.source, rule=rule.uid, checked=len(wrong), wrong=sum(wrong)
        )
    elif rule.watched != learning.is_watched(wrong):
        rule.watched = not rule.watched
        change.save(rule)
        change.record(EventType.RULE_WATCHED, source=rule.source, rule=rule.uid, watched=rule.watched)


def _put_right(review: str, check: Settled, given: Answer, actor: Actor) -> None:
    """An ordinary decision. If it would touch a memory that the checker has not seen, it is not made."""
    case = reviews.find(review, actor=actor)
    if all(rival.uid in check.verdict.rivals for rival in case.rivals):
        decision = decide.Decision(
            choice=Choice(str(given.choice)), version=case.version, reason=given.reason
        )
        with suppress(Conflict, Unavailable):
            decide.decide(review, decision, actor=actor)
