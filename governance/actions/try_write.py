"""A dry run of one write as another source, with the verdict of each of the pipeline's steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

from governance.actions.write import Outcome, Result, write
from governance.errors import Forbidden
from governance.models import TRIPWIRES, Grounding, Memory
from governance.queries import actors, memories
from governance.queries.actors import Actor
from governance.rules.reasons import Reason


class Step(IntEnum):
    ERASED_SUBJECTS = 1
    GROUNDING = 2
    DUPLICATES = 3
    RESERVATION = 4
    TRIPWIRES = 5
    CONFLICTS = 6


class Effect(StrEnum):
    PASSED = "Passed"
    UNGROUNDED = "Ungrounded"
    UNVERIFIED = "Unverified"
    REFUSES = "Refuses"
    REPEAT = "Repeat"
    STALE = "Stale"
    HOLDS = "Holds"
    FOUND = "Found"
    SETTLED = "Settled by policy"
    NOT_REACHED = "Not reached"


@dataclass(frozen=True)
class TriedStep:
    step: Step
    effect: Effect
    reasons: Sequence[Reason] = ()


_STEP_OF = {
    "previously_erased": Step.ERASED_SUBJECTS,
    **{f"reservation_{fault}": Step.RESERVATION for fault in ("unknown", "mismatch", "spent", "expired")},
    **dict.fromkeys(("key_changed", "already_replaced"), Step.RESERVATION),
    **dict.fromkeys((*TRIPWIRES, "missing_scope"), Step.TRIPWIRES),
    **dict.fromkeys(
        ("key_conflict", "contradiction", "model_contradiction", "not_judged", "outranked", "rule"),
        Step.CONFLICTS,
    ),
}
_LAST_STEP = {Outcome.REFUSED: Step.GROUNDING, Outcome.STALE: Step.RESERVATION}


def try_write(source: str, given: Mapping[str, Any], *, actor: Actor) -> tuple[Result, list[TriedStep]]:
    """Always a dry run: this is the one way to write under another's name."""
    agent = actors.as_source(source, actor=actor)
    if agent.source and agent.source.suspended:
        raise Forbidden(f"The source {source} is suspended, so its writes are turned away.", code="suspended")
    [result] = write([{**given, "dry_run": True}], actor=agent)
    if result.problem:
        raise result.problem
    return result, [_tried(step, result, bool(given.get("evidence"))) for step in Step]


def fates(result: Result, *, actor: Actor) -> tuple[list[Memory], list[Memory]]:
    """Of the memories in a tried write's way: those that it would supersede, and those that would stay."""
    admitted = result.memory if result.outcome == Outcome.ADMITTED else None
    going = admitted.supersedes if admitted else []
    met = [*result.current, *(each.other for each in result.reasons if each.other)]
    staying = {each.uid: each for each in met if each.uid not in going}
    return list(memories.among(going, actor=actor)), list(staying.values())


def _tried(step: Step, result: Result, has_evidence: bool) -> TriedStep:
    repeats = result.outcome == Outcome.DUPLICATE or result.review is not None  # a dry run opens no review
    last = Step.DUPLICATES if repeats else _LAST_STEP.get(result.outcome, Step.CONFLICTS)
    reasons = [each for each in result.reasons if _STEP_OF.get(each.code, Step.GROUNDING) == step]
    if repeats and step == Step.DUPLICATES:
        return TriedStep(step, Effect.REPEAT)
    if reasons and not repeats:
        return TriedStep(step, _objection(step, result), reasons)
    if step > last:
        return TriedStep(step, Effect.NOT_REACHED)
    return TriedStep(
        step, Effect.UNGROUNDED if step == Step.GROUNDING and not has_evidence else Effect.PASSED
    )


def _refused_by_tripwire(result: Result) -> bool:
    """Only `personal_data=refuse` does that."""
    return all(each.code in TRIPWIRES for each in result.reasons)


def _objection(step: Step, result: Result) -> Effect:
    if result.outcome == Outcome.REFUSED and (step <= Step.GROUNDING or _refused_by_tripwire(result)):
        return Effect.REFUSES
    if step == Step.GROUNDING and result.memory and result.memory.grounding == Grounding.UNVERIFIED:
        return Effect.UNVERIFIED
    if step == Step.RESERVATION:
        return Effect.STALE
    if step != Step.CONFLICTS:
        return Effect.HOLDS
    return Effect.FOUND if result.outcome == Outcome.QUARANTINED else Effect.SETTLED
