"""What became of every row of a file."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from datetime import date, datetime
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
    bounds: "array[int]" = field(default_factory=lambda: array("q"))

    def add(self, number: int) -> None:
        self.count += 1
        if self.bounds and 0 <= number - self.bounds[-1] <= 1:
            self.bounds[-1] = number
        else:
            self.bounds.extend([number, number])

    def runs(self) -> Iterator[tuple[int, int]]:
        return zip(self.bounds[::2], self.bounds[1::2], strict=True)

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
    fields: dict[str, Any]  # of a write, with `source` and the past that the row brings

    @property
    def details(self) -> list[tuple[str, str]]:
        """All but the text, in words. A missing scope is said, since every scope then reads the row."""
        fields = {"scope": "none: every scope reads it"} | self.fields
        return [(name, _in_words(value)) for name, value in fields.items() if name != "text"]


def _in_words(value: Any) -> str:
    if isinstance(value, date):  # with the month's name, so that a wrong order shows
        return f"{value.day} {value:%B %Y}" + (f", {value:%H:%M} UTC" if isinstance(value, datetime) else "")
    if isinstance(value, dict):
        return " · ".join(f"{name}: {item}" for name, item in value.items())
    return " · ".join(map(str, value)) if isinstance(value, list) else "yes" if value is True else str(value)


@dataclass
class Report:
    format: str
    unit: str  # what the numbers count: "row", "line", "node" or "id"
    dry_run: bool
    warnings: list[str] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    left: int = 0  # rows that a step, or a short preview, did not reach
    _groups: dict[tuple[str, RowResult], Group] = field(default_factory=dict)

    def add(self, number: int, verdict: RowResult, file: str = "") -> None:
        if (file, verdict) not in self._groups:
            self._groups[file, verdict] = Group(verdict, file)
        self._groups[file, verdict].add(number)

    def packed(self) -> dict[str, Any]:
        """As JSON, without the samples."""
        groups = [[each.file, astuple(each.verdict), each.count, list(each.bounds)] for each in self.groups]
        about = [self.format, self.unit, self.dry_run, self.warnings]
        return {"about": about, "left": self.left, "groups": groups}

    @classmethod
    def unpacked(cls, packed: dict[str, Any]) -> "Report":
        report = cls(*packed["about"])
        report.left = packed["left"]
        for file, (outcome, status, codes, message), count, bounds in packed["groups"]:
            verdict = RowResult(outcome, status, tuple(codes), message)
            report._groups[file, verdict] = Group(verdict, file, count, array("q", bounds))
        return report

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
