"""A text read one character at a time, so that a match leads back to the text as it was written."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

import regex
from anyascii import anyascii
from confusable_homoglyphs.confusables import confusables_data  # type: ignore[import-untyped]

_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\p{M}\u2800\x00-\x08\x0e-\x1b\x7f]")
_LINE_BREAKS = "\r\n\v\f\x85\u2028\u2029"
_LATIN = regex.compile(r"[\p{Latin}\p{P}\p{Block=Enclosed_Alphanumeric_Supplement}]")
_TAGS = range(0xE0020, 0xE007F)
_CHARACTERS_REMEMBERED = 20_000


class Reading(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __init__(self, read: Callable[[str], str]) -> None:
        self._read = read

    def __missing__(self, code: int) -> str:
        found = self._read(chr(code))
        if len(self) < _CHARACTERS_REMEMBERED:
            self[code] = found
        return found


class View:
    def __init__(self, written: str, reading: Reading) -> None:
        self.written, self._reading = written, reading
        self.text = written.translate(reading)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` stands in the written text."""
        return bisect_right(self._ends, start), bisect_right(self._ends, end - 1) + 1

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(self._reading[ord(character)]) for character in self.written))


def visible(character: str) -> str:
    """Nothing for an invisible character or an accent, and the plain form of a wide or styled one."""
    if ord(character) in _TAGS:  # unseen by people, yet models read these as ASCII
        return chr(ord(character) - 0xE0000)
    if character in _LINE_BREAKS:
        return "\n"
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", character))


def by_look(character: str) -> str:
    """The lower-case Latin letter that a character looks like, where there is one."""
    return "".join(map(_latin_twin, visible(character))).casefold()


def _latin_twin(character: str) -> str:
    if character.isascii():
        return character
    for form in (character, character.swapcase()):
        for twin in confusables_data.get(form, ()):
            if (plain := _UNSEEN.sub("", twin["c"])).isascii():
                return plain
    return anyascii(character) if _LATIN.match(character) else character
