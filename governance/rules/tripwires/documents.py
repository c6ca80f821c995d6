"""Where a document trips the tripwires that read text."""

from collections.abc import Iterable
from typing import NamedTuple

from governance.rules.tripwires import find_all

_MATCHES_READ = 20  # of each kind: enough to mend the document by, and a bound on the work


class Hit(NamedTuple):
    line: int  # from 1
    code: str
    label: str


def hits(text: str, phrases: Iterable[str] = (), *, personal_data: bool = False) -> list[Hit]:
    """In order, one of a kind to a line. The text is read whole, so that no line break hides a hit."""
    found: dict[tuple[int, str], str] = {}
    for code, match in find_all(text, phrases, at_most=_MATCHES_READ, personal_data=personal_data):
        found.setdefault((text.count("\n", 0, match.start) + 1, code), match.label)
    return sorted(Hit(line, code, label) for (line, code), label in found.items())
