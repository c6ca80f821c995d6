"""What the models said of the recorded writes."""

from collections.abc import Sequence
from dataclasses import replace

from governance import judges
from governance.actions.policy_trial.history import Recorded
from governance.actions.write.evidence import MODEL_SAYS
from governance.judges.base import Answer, Pair, Support
from governance.models import Memory
from governance.models.review import MODEL_CONTRADICTION
from governance.rules.policy import Policy
from governance.rules.reasons import Reason

MOST_PAIRS = 64  # that a model is asked about again


def support(write: Recorded) -> Support | None:
    """None if no model was asked about its evidence."""
    if vouched := write.memory.support:
        return Support(Answer.SUPPORTED, model=vouched["model"], score=vouched["score"])
    if "model_unsupported" not in write.codes:
        return None
    refuted = any(each.content.message == MODEL_SAYS[Answer.CONTRADICTED][1] for each in write.findings)
    answer = Answer.CONTRADICTED if refuted else Answer.UNSUPPORTED
    return Support(
        answer, model=write.event.data.get("judge", "model"), score=write.event.data.get("support")
    )


class Updates:
    """The memories that a model found each write to outdate.

    Whether it did so clearly is not recorded. Where the policy turns on that, the model is asked again.
    """

    def __init__(self, writes: Sequence[Recorded], policy: Policy) -> None:
        self.found = {each.memory.uid: _recorded(each) for each in writes}
        open_questions = [
            (each.memory, at, other)
            for each in writes
            if policy.for_source(each.event.source).contradictions == "own"
            for at, (other, reason) in enumerate(self.found[each.memory.uid])
            if other.source_id == each.memory.source_id and not (reason.clear or other.is_erased)
        ]
        judge = judges.models(urgent=False) if open_questions else None
        asked = open_questions[-MOST_PAIRS:] if judge else []
        answers = judge.updates([Pair(old.saying, new.saying) for new, _, old in asked]) if judge else []
        for (new, at, old), answer in zip(asked, answers, strict=True):
            _, reason = self.found[new.uid][at]
            self.found[new.uid][at] = old, replace(reason, clear=bool(answer and answer.clear))
        self.unsure = {new.uid for new, _, _ in open_questions[: len(open_questions) - len(asked)]}


def _recorded(write: Recorded) -> list[tuple[Memory, Reason]]:
    if MODEL_CONTRADICTION not in write.codes:
        return []
    found = [(e.other, e.reason) for e in write.findings if e.code == MODEL_CONTRADICTION and e.other]
    acted_on = Reason(MODEL_CONTRADICTION, "", clear="rule" not in write.event.data)
    return found + [(each, acted_on) for each in write.outdated]
