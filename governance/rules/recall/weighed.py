"""All that words and the models have told of how one memory fits a question."""

from collections.abc import Sequence
from dataclasses import dataclass

from governance.rules.recall import blending
from governance.rules.recall.reading import Candidate
from governance.rules.recall.why import RELATED, Reranked, Why

_ALL_WORDS = 0.99
_ASIDE = 0.05


@dataclass(eq=False)
class Weighed:
    candidate: Candidate
    why: Why
    said: str  # as much of its text as the models read
    is_aside: bool  # it may tell of someone else
    is_on_topic: bool  # by its words
    reranked: Reranked | None = None
    close: float | None = None  # the close reading's word on whether it answers
    lift: float = 0  # what the two readings add to its rank

    @property
    def record(self) -> int:
        return self.candidate.record

    @property
    def rank(self) -> float:
        return blending.rank(self.why) + self.lift - _ASIDE * self.is_aside

    @property
    def signals(self) -> tuple[float, ...]:
        return blending.signals(self.why, self.reranked)

    @property
    def quick(self) -> float:
        """The reranker's word on whether it answers, and no if it gave none."""
        return -1 if self.reranked is None or self.reranked.answers is None else self.reranked.answers

    @property
    def last_word(self) -> float:
        return self.quick if self.close is None else self.close

    @property
    def answers(self) -> bool:
        """By either reading."""
        return max(self.quick, self.last_word) > 0

    @property
    def bears_on_it(self) -> bool:
        return (self.why.meaning or 0) >= RELATED or self.is_on_topic or self.answers

    @property
    def is_literal(self) -> bool:
        """With all of the question's words it is an answer, whatever a model thinks."""
        return self.why.words >= _ALL_WORDS and not self.is_aside


def leading(weighed: Sequence[Weighed]) -> Sequence[Weighed]:
    """Those that the rest are measured against. One that is unconfirmed must push no answer out."""
    return [each for each in weighed if not each.why.unconfirmed] or weighed
