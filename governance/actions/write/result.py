"""What became of a write."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from governance import limits
from governance.errors import Problem
from governance.models import Memory, Review
from governance.rules.reasons import Reason


class Outcome(StrEnum):
    ADMITTED = "admitted"
    DUPLICATE = "duplicate"
    QUARANTINED = "quarantined"
    OUTRANKED = "outranked"
    STALE = "stale"
    REFUSED = "refused"


@dataclass
class Result:
    outcome: Outcome
    reasons: Sequence[Reason] = ()
    memory: Memory | None = None
    review: Review | None = None
    current: Sequence[Memory] = ()
    problem: Problem | None = None  # set when the write could not be judged at all
    dry_run: bool = False
    rule: str | None = None  # the id of the one that settled it

    def __post_init__(self) -> None:
        # A later write of the same batch may change these rows; this answer is of this moment.
        self.memory = self.memory and _copy(self.memory)
        self.current = [_copy(memory) for memory in self.current[-limits.RIVALS_SHOWN :]]

    @classmethod
    def of(cls, problem: Problem) -> "Result":
        return cls(Outcome.REFUSED, [Reason(problem.code, problem.message)], problem=problem)


def _copy(memory: Memory) -> Memory:
    twin = Memory.__new__(Memory)
    vars(twin).update(vars(memory))
    return twin
