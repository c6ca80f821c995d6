"""Stores of memories with their questions, as training/recall and tests/cases/recall.tsv have them.

A line is a memory and then, after tabs, `+ a question that it answers`, `~ a request that it bears on`
and `- a question that nothing in the store answers`. An empty line starts the next store.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from governance.rules import subjects
from training.recall_store import Store

ANSWERED, REQUEST, UNANSWERED = "+", "~", "-"


class Asked(NamedTuple):
    store: Store
    kind: str
    question: str
    line: int  # the record that it stands beside

    @property
    def answer(self) -> int | None:
        return None if self.kind == UNANSWERED else self.line


def read(path: Path) -> Iterator[list[Asked]]:
    """Store by store. Memories come as agents send them, with no subjects given."""
    for group in path.read_text("utf-8").split("\n\n"):
        rows = [line.split("\t") for line in group.splitlines()]
        store = Store((row[0], subjects.read_subjects(row[0], None)) for row in rows)
        yield [Asked(store, cell[0], cell[2:], at) for at, row in enumerate(rows) for cell in row[1:]]
