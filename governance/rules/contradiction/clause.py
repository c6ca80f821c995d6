"""A clause, as the checks see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from governance.rules.contradiction.words import Word

Tense = Literal["present", "past", "future"]


@dataclass(slots=True)
class Clause:
    party: str  # the key of a name, or the lemmas of a noun phrase
    party_words: Sequence[Word] = ()
    possession: Sequence[Word] = ()  # "brother" in "Ilse's brother lives ..."
    predicate: Sequence[Word] = ()  # from the main verb on, without fillers and the denial
    denial: Word | None = None
    tense: Tense = "present"
    cased: bool = False  # its writer gives names their capitals
    adds: bool = False  # says "also"
    opening: Sequence[Word] = ()  # "In March"
    lemmas: list[str] = field(default_factory=list)  # of the predicate

    @property
    def verb(self) -> str:
        return self.lemmas[0]

    @property
    def owned(self) -> str:
        return " ".join(word.lemma for word in self.possession)

    @property
    def content(self) -> list[Word]:
        """What is said after the verb."""
        return [word for word in self.predicate[1:] if word.is_content]
