"""What a trial found, and what it could not know."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from governance.models import Memory

EXAMPLES = 5


class Unknown(StrEnum):
    REFUSED = "refused_text"
    ERASED = "erased"
    UNASKED = "model_not_asked"
    UNCOMPARED = "not_compared"
    UNSURE = "model_unsure"
    BURST = "automatic_burst"
    UNTRACED = "untraced"

    @property
    def sentence(self) -> str:
        return _SENTENCES[self]


_SENTENCES = {
    Unknown.REFUSED: "Refused text is not kept, so these were not tried. A looser policy may let some in.",
    Unknown.ERASED: "Their text or their document is erased, so these were not tried.",
    Unknown.UNASKED: "No model was asked about their evidence. They count as the rules alone judge them.",
    Unknown.UNCOMPARED: "They would have met memories that no model compared them with. "
    "They count as contradicting none of those, unless the rules prove it.",
    Unknown.UNSURE: "A model found that they outdate a memory, and could not be asked whether clearly. "
    "They count as unclear.",
    Unknown.BURST: "The automatic burst check cannot be run on the past. They count as no burst.",
    Unknown.UNTRACED: "The record does not name the memory that they contradicted, so these were not tried.",
}
ASSUMED = (
    "Agents send the same writes, and sources keep the trust that they had.",
    "A write that is held under both policies is decided as it was. One that is newly held stays held.",
    "A repeat leaves no record, so it is not tried.",
)


@dataclass
class Example:
    memory: Memory
    codes: list[str]  # the reasons that it would have been given


@dataclass
class Shift:
    """The writes that had one outcome, and would have had another."""

    was: str
    would_be: str
    count: int = 0
    rejected: int = 0  # of them, by a person
    examples: list[Example] = field(default_factory=list)


@dataclass
class Trial:
    since: datetime | None  # the first write that was read
    cut_short: bool  # the period holds earlier writes
    was: Counter[str] = field(default_factory=Counter)  # by outcome
    would_be: Counter[str] = field(default_factory=Counter)
    shifts: dict[tuple[str, str], Shift] = field(default_factory=dict)
    unknown: Counter[Unknown] = field(default_factory=Counter)

    @property
    def tried(self) -> int:
        return self.was.total()

    @property
    def changes(self) -> list[Shift]:
        return sorted(self.shifts.values(), key=lambda each: -each.count)

    @property
    def changed(self) -> int:
        return sum(each.count for each in self.shifts.values())

    @property
    def totals(self) -> list[tuple[str, int, int]]:
        """Each outcome, with how many writes had it and would have had it."""
        return [(each, self.was[each], self.would_be[each]) for each in sorted(self.was | self.would_be)]

    @property
    def doubts(self) -> list[tuple[str, int]]:
        return [(why.sentence, count) for why, count in self.unknown.items()]

    def count(self, was: str, would_be: str, example: Example, *, rejected: bool) -> None:
        self.was[was] += 1
        self.would_be[would_be] += 1
        if was != would_be:
            shift = self.shifts.setdefault((was, would_be), Shift(was, would_be))
            shift.count += 1
            shift.rejected += rejected
            shift.examples = [example, *shift.examples][:EXAMPLES]
