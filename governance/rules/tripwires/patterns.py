"""Labelled patterns, read from data files.

A file has `NAME = pattern` lines, which later lines use as `{NAME}`, and `[label]` headings, each
followed by its patterns, one a line.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from governance.rules import wordlists

_DEFINITION = regex.compile(r"([A-Z_]+) (\+?)= (.*)")
_HEADING = regex.compile(r"\[(\w[\w' -]+ [\w' -]+)\]")
_REFERENCE = regex.compile(r"(?<!\\p)\{([A-Z_]+)\}")
WINDOW = 32_768  # characters
REACH = 4096  # further than a pattern given to `search` reads from its start


class Match(NamedTuple):
    """What was found, as a phrase for people, and where it stands in the text as it was written."""

    label: str
    start: int
    end: int


def read(name: str) -> Iterator[tuple[str, str]]:
    """The label and pattern of each line of `data/NAME.txt`."""
    defined: dict[str, str] = {}
    label = ""
    for line in wordlists.lines(name):
        expanded = _REFERENCE.sub(lambda reference: f"(?:{defined[reference[1]]})", line)
        if definition := _DEFINITION.fullmatch(expanded):
            key, extends, pattern = definition.groups()
            defined[key] = f"{defined[key]}|{pattern}" if extends else pattern
        elif heading := _HEADING.fullmatch(line):
            label = heading[1]
        else:
            yield label, expanded


def either(name: str, label: str) -> str:
    """One pattern for all that stand under a heading of `data/NAME.txt`."""
    return "|".join(f"(?:{pattern})" for heading, pattern in read(name) if heading == label)


def search(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str] | None:
    """As `pattern.search`, a window at a time: one call keeps the GIL, for over a second on a document."""
    for start in range(position, len(text), WINDOW):
        found = pattern.search(text, start, start + WINDOW + REACH)
        if found and found.start() < start + WINDOW:
            return found
    return None
