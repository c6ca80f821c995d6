"""Phone numbers, however they are spaced, and with or without a country code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from governance.rules import wordlists

ENDING = 7  # digits that every spelling of a number shares
_LONGEST = 17  # E.164's fifteen, after "00"
_SHORTEST_NATIONAL = 8
_MOST_GROUPS = 10  # a longer run is a table of figures, in which each stands alone
_GAP = r"(?:[ \t\xa0\u202f.()/\-‐‑–]{1,3})"
_RUN = re.compile(rf"(?<![^\W_])(?:\+ ?)?\(?\d++(?:{_GAP}\d++)*+")
_GROUP = re.compile(r"\d+")
_DIGITS = re.compile(r"\d\D{0,3}\d\D{0,3}\d\D{0,3}\d\D{0,3}\d\D{0,3}\d\D{0,3}\d")
_DATE = re.compile(r"\d{4}([-./])\d\d?\1\d\d?\b|\d\d?([-./])\d\d?\2\d{4}\b")
_LABEL = re.compile(r"([A-Za-z]+)(?:(-)| ?#| no\.? | number |:? )$")
_WHOLE, _NATIONAL = "tel:", "tel:+"  # no word holds a colon, so these are never taken for a name


class Number(NamedTuple):
    digits: str  # without leading zeros
    national: frozenset[str]  # what may follow its country code, if it has one
    start: int
    end: int

    @property
    def ending(self) -> str:
        return self.digits[-ENDING:]

    @property
    def marks(self) -> set[str]:
        """What an erasure leaves of it."""
        return {_WHOLE + self.digits, *(_NATIONAL + each for each in self.national)}

    @property
    def sought(self) -> set[str]:
        """The marks of the numbers that it surely spells. If it has a country code, they have the same."""
        return {_WHOLE + self.digits, _NATIONAL + self.digits}

    @property
    def sought_in_any_country(self) -> set[str]:
        """Also those of a number that was given without a country code, and so may be this one."""
        return self.sought | {_WHOLE + each for each in self.national}


def is_mark(word: str) -> bool:
    return word.startswith(_WHOLE)


def parse(alias: str) -> Number | None:
    """If it is a phone number and nothing else."""
    alias = alias.strip().removeprefix("tel:")
    whole = [each for each in numbers(alias) if (each.start, each.end) == (0, len(alias))]
    return whole[0] if whole else None


def numbers(text: str) -> Iterator[Number]:
    """Every run of digit groups that could be one, since another figure may stand right beside it."""
    if not _DIGITS.search(text):
        return
    for run in _RUN.finditer(text):
        if _DATE.fullmatch(run[0]):
            continue
        groups = list(_GROUP.finditer(text, run.start(), run.end()))
        table = len(groups) > _MOST_GROUPS
        abroad = run[0].startswith(("+", "00")) and not table
        for first in range(1 if abroad else len(groups)):
            parts: list[str] = []
            for group in groups[first : first + (1 if table else _MOST_GROUPS)]:
                if not (abroad and text[group.start() - 1 : group.end() + 1] == "(0)"):
                    parts.append("".join(str(int(digit)) for digit in group[0][: _LONGEST + 1]))
                if len(written := "".join(parts)) > _LONGEST:
                    break
                if len(digits := written.lstrip("0")) >= ENDING:
                    start = groups[first].start() if first else run.start()
                    yield Number(
                        digits, _national(parts, digits) if abroad else frozenset(), start, group.end()
                    )


def _national(parts: list[str], digits: str) -> frozenset[str]:
    code = len(parts[0].lstrip("0"))
    lengths = [code] if 1 <= code <= 3 else [1, 2, 3]
    rests = (digits[length:].lstrip("0") for length in lengths)
    return frozenset(rest for rest in rests if len(rest) >= _SHORTEST_NATIONAL)


def is_labelled_otherwise(text: str, number: Number) -> bool:
    """As in "order 2025550143" and "INV-2025550143". A caller or a customer may go by their number."""
    label = _LABEL.search(text[max(0, number.start - 24) : number.start])
    things = wordlists.words("numbered-things") - wordlists.words("name-leads") - {"number", "line"}
    return label is not None and (label[1].lower() in things or bool(label[2] and label[1].isupper()))


def plain_numbers(text: str) -> set[str]:
    """Those that are written as only phone numbers are, as they stand."""
    return {
        run[0]
        for run in _RUN.finditer(text)
        if (number := parse(run[0]))
        and len(number.digits) > _SHORTEST_NATIONAL
        and not (_DATE.match(run[0]) or is_labelled_otherwise(text, number._replace(start=run.start())))
        and (run[0].startswith(("+", "0", "(")) or "-" in run[0] or not run[0].endswith("000"))
    }
