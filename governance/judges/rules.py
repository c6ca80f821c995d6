"""The rules as a judge. They answer only what they can prove, and a proof outranks a model."""

from collections.abc import Sequence

from governance.judges.base import Answer, Claim, Pair, Support
from governance.rules import contradiction, grounding
from governance.rules.reasons import Reason


class Rules:
    name = "rules"

    def support(self, claims: Sequence[Claim]) -> list[Support]:
        return [_support(grounding.judge(*claim)) for claim in claims]

    def updates(self, pairs: Sequence[Pair]) -> list[Reason | None]:
        return [contradiction.clash(pair.new.statement, pair.old.statement) for pair in pairs]


def _support(verdict: grounding.GateResult) -> Support:
    if verdict.grounding:
        return Support(Answer.SUPPORTED, verdict.grounding)
    return Support(Answer.CONTRADICTED if verdict.refuted else Answer.UNSUPPORTED, faults=verdict.faults)


RULES = Rules()
