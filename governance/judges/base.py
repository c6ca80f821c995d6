"""What a judge is asked, and what it answers. The pipeline knows these types and no judge by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple, Protocol

from governance.errors import Unavailable
from governance.rules import contradiction
from governance.rules.reasons import Reason
from governance.rules.recall import Reranked


class Claim(NamedTuple):
    text: str
    evidence: str
    speaker: str | None = None


class Answer(Enum):
    SUPPORTED = "supported"
    UNSUPPORTED = "unsupported"
    CONTRADICTED = "contradicted"


class Support(NamedTuple):
    """Whether evidence bears a claim out."""

    answer: Answer
    proof: str | None = None  # the kind of grounding, where rules proved it
    faults: tuple[Reason, ...] = ()
    model: str = ""
    score: float | None = None
    span: tuple[int, int] | None = None  # of the sentence in the evidence that a model's answer rests on


@dataclass(frozen=True)
class Saying:
    """A memory's text, or one sentence of it."""

    text: str
    subjects: tuple[str, ...] = ()
    speaker: str | None = None

    @cached_property
    def statement(self) -> contradiction.Statement:
        return contradiction.read(self.text, self.subjects, self.speaker)


class Pair(NamedTuple):
    old: Saying
    new: Saying


class Judge(Protocol):
    """One answer per question, in order. A judge that cannot answer raises `Unavailable`."""

    name: str

    def support(self, claims: Sequence[Claim]) -> list[Support]: ...

    def updates(self, pairs: Sequence[Pair]) -> list[Reason | None]:
        """Why the new text outdates or contradicts the old, if it does."""


class ModelJudge(Judge, Protocol):
    embedder: str  # changes whenever `vectors` would give other values
    reranker: str  # and this, whenever `rerank` would
    reader: str | None  # and `answers`; None if it has no model for that
    unrelated: float  # the usual cosine of the vectors of texts that have nothing in common
    multilingual: bool  # whether the vectors of other scripts than Latin mean anything
    patience: float  # seconds to wait for an answer before `TooSlow`

    def ping(self) -> None:
        """Raises `Unavailable` if the models cannot be reached."""

    def vectors(self, texts: Sequence[str]) -> list[bytes]:
        """Signed bytes, close in angle for texts on one topic. A vector reveals its text."""

    def rerank(self, question: str, passages: Sequence[str]) -> list[Reranked]:
        """A quick look at each passage."""

    def answers(self, question: str, passages: Sequence[str]) -> list[float]:
        """A close reading of each: about 1 if it answers the question, and about -1 if not."""


class TooSlow(Unavailable):
    code = "semantic_unavailable"


def unavailable(cause: str) -> Unavailable:
    return Unavailable(f"The models are on, but {cause}", code="semantic_unavailable", retry_after=5)
