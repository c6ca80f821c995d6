"""What became of every row of a file."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

RowOutcome = Literal["imported", "held", "duplicate", "refused", "invalid", "skipped"]
SAMPLE_SIZE = 20


@dataclass(frozen=True)
class RowResult:
    outcome: RowOutcome
    status: str = ""  # of the stored memory
    codes: tuple[str, ...] = ()
    message: str = ""  # never quotes the row, so that rows with one fault share one verdict

    @property
    def detail(self) -> str:
        return self.message or ", ".join(filter(None, [self.status, *self.codes]))


@dataclass
class Group:
    """The rows of one file that share a verdict, kept as runs of numbers."""

    verdict: RowResult
    file: str = ""
    count: int = 0
    _bounds: "array[int]" = field(default_factory=lambda: array("q"))

    def add(self, number: int) -> None:
        self.count += 1
        if self._bounds and 0 <= number - self._bounds[-1] <= 1:
            self._bounds[-1] = number
        else:
            self._bounds.extend([number, number])

    def runs(self) -> Iterator[tuple[int, int]]:
        return zip(self._bounds[::2], self._bounds[1::2], strict=True)

    @property
    def numbers(self) -> str:
        """Such as "2-5, 9"."""
        return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in self.runs())


@dataclass(frozen=True)
class Sample:
    """One of the first rows as it was understood, for a preview. It holds user text."""

    number: int
    file: str
    verdict: RowResult
    fields: dict[str, Any]  # of a write, with `source`


@dataclass
class Report:
    format: str
    unit: str  # what the numbers count: "row", "line", "node" or "id"
    dry_run: bool
    warnings: list[str] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    _groups: dict[tuple[str, RowResult], Group] = field(default_factory=dict)

    def add(self, number: int, verdict: RowResult, file: str = "") -> None:
        if (file, verdict) not in self._groups:
            self._groups[file, verdict] = Group(verdict, file)
        self._groups[file, verdict].add(number)

    @property
    def groups(self) -> list[Group]:
        return list(self._groups.values())

    @property
    def counts(self) -> dict[str, int]:
        """By outcome, for those that occurred."""
        counts: Counter[str] = Counter()
        for group in self._groups.values():
            counts[group.verdict.outcome] += group.count
        return dict(counts)

    @property
    def total(self) -> int:
        return sum(self.counts.values())


def no_progress(done: int, total: int) -> None:
    """For callers that show none."""
