"""The word lists of the contradiction rules, in the shapes that they are looked up in."""

from collections.abc import Sequence
from functools import cache

from governance.rules import wordlists

Phrase = tuple[str, ...]


@cache
def words(name: str) -> frozenset[str]:
    return wordlists.words(f"contradiction/{name}")


@cache
def table(name: str) -> tuple[tuple[str, Phrase], ...]:
    """Each phrase of a list of `heading = phrase, phrase` lines, with its heading."""
    rows = [line.partition("=") for line in wordlists.lines(f"contradiction/{name}")]
    return tuple((head.strip(), tuple(each.split())) for head, _, rest in rows for each in rest.split(","))


@cache
def starting_with(name: str) -> dict[str, list[tuple[str, Phrase]]]:
    """The rows of `table` by their first word, longest first."""
    found: dict[str, list[tuple[str, Phrase]]] = {}
    for heading, phrase in sorted(table(name), key=lambda row: -len(row[1])):
        if phrase:
            found.setdefault(phrase[0], []).append((heading, phrase))
    return found


@cache
def headings(name: str) -> dict[str, list[str]]:
    """The headings under which each phrase of `table` stands."""
    found: dict[str, list[str]] = {}
    for heading, phrase in table(name):
        found.setdefault(" ".join(phrase), []).append(heading)
    return found


def opening(name: str, lemmas: Sequence[str]) -> tuple[str, int] | None:
    """The heading and length of the longest phrase with which `lemmas` begin."""
    for heading, phrase in starting_with(name).get(lemmas[0], ()) if lemmas else ():
        if tuple(lemmas[: len(phrase)]) == phrase:
            return heading, len(phrase)
    return None


@cache
def line_numbers(name: str) -> dict[str, int]:
    """The line on which each word of a list stands."""
    return {word: number for number, line in enumerate(wordlists.lines(name)) for word in line.split()}
