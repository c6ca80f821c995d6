"""Why a result ranks where it does."""

from typing import Any, NamedTuple

RELATED = 0.2  # the cosine from which a memory bears on a question


class Near(NamedTuple):
    """A memory's sentence that is closest to the question."""

    cosine: float | None  # None if the memory has no vector yet
    start: int
    end: int
    direction: Any = None  # its vector, scaled so that the product of two compares with `cosine`


class Reranked(NamedTuple):
    topic: float  # the log-odds that the passage is on the question's topic
    answers: float | None  # about 1 if it answers and -1 if not; None from a model that has no fitted head


class Why(NamedTuple):
    words: float  # the share of the question's words that it speaks to, from 0 to 1
    meaning: float | None = None  # its cosine with the question; None without models, or without a vector
    reranker: float | None = None  # from 0 to 1; None if the reranker did not read it
    identifiers: tuple[str, ...] = ()  # those of the question that it holds exactly
    subject: str | None = None  # whom the question names and it is about, as the question spells it
    context: float = 0  # the best cosine among those of its subject that were written around it
    reader: float | None = None  # from 0 to 1; None if it had no close reading
    unconfirmed: tuple[str, ...] = ()  # a day, a person or the "I" of the question that it does not bear out

    def doubting(self, owner_as: str | None) -> "Why":
        """For a memory that may tell of another than the owner, if the question has a word for them."""
        return self._replace(subject=None, unconfirmed=(owner_as,)) if owner_as else self

    def rounded(self) -> "Why":
        values: list[Any] = [round(each, 4) if isinstance(each, float) else each for each in self]
        return Why(*values)
