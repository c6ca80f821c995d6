"""One name in other spellings: behind escapes, in Latin letters, and by its sound."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize

from anyascii import anyascii

from governance.rules import frozen
from governance.rules.frozen import Token

VERSION = 1  # of what the index keeps from here

_UNICODE_ESCAPES = re.compile(r"(?:\\{1,8}u[0-9A-Fa-f]{4})+")
_BYTE_ESCAPES = re.compile(r"(?:\\{1,8}x[0-9A-Fa-f]{2})+")
_ESCAPE = re.compile(r"\\+[ux]")
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_NOT_ALPHANUMERIC = re.compile("[^a-z0-9]")
# Letters that systems of transliteration use for one another.
_HISSES = re.compile("t?sch|tch|[cksz]h")
_ALIKE = str.maketrans("cqgzwbdf", "kkksvptv", "aeiouyjh")


class Reading(NamedTuple):
    text: str
    tokens: Sequence[Token]
    full_names_only: bool  # with its humps undone, "joAnn" would hold "Ann"

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]


def decodings(text: str) -> list[tuple[str, bool]]:
    """The text and its decoded forms, each with whether only a full name counts in it."""
    plain = _unescaped(text) if "\\" in text else text
    return [
        (reading, place > 0)
        for each in dict.fromkeys((text, plain))
        for place, reading in enumerate(frozen.readings(each))
    ]


def readings(text: str) -> Iterator[Reading]:
    for decoded, full_names_only in decodings(text):
        tokens = frozen.tokens(decoded)
        yield Reading(decoded, tokens, full_names_only)
        if not decoded.isascii():
            spelt = [Token(_latin(decoded[start:end]), start, end) for _, start, end in tokens]
            if spelt != tokens:
                yield Reading(decoded, spelt, True)


def _unescaped(text: str) -> str:
    """JSON's `\\u00eb`, and the `\\xc3\\xab` of a printed byte string."""

    def decoded(escapes: re.Match[str], encoding: str) -> str:
        return bytes.fromhex(_ESCAPE.sub("", escapes[0])).decode(encoding, "replace")

    text = _UNICODE_ESCAPES.sub(lambda each: decoded(each, "utf-16-be"), text)
    return _BYTE_ESCAPES.sub(lambda each: decoded(each, "utf-8"), text)


def in_latin(text: str) -> list[str]:
    """Its words, with "Müller" as "mueller" and "Иван" as "ivan". Scripts without spaces stay."""
    return [_latin(text[start:end]) for _, start, end in frozen.tokens(text)]


@lru_cache(16_384)
def _latin(written: str) -> str:
    if written.isascii() or frozen.is_spaceless(written):
        return frozen.fold(written)
    return romanised(normalize("NFC", written).lower().translate(_WRITTEN_OUT)) or frozen.fold(written)


def romanised(word: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", anyascii(word).lower())


@lru_cache(16_384)
def sound(word: str) -> str:
    """Its consonants, roughly: the same for "Yuliya", "Julia" and "Юлия"."""
    letters = _HISSES.sub(lambda hiss: "" if hiss[0] == "kh" else "s", romanised(word).replace("ph", "f"))
    return "".join(letter for letter, _ in groupby(letters.replace("x", "ks").translate(_ALIKE)))


def filed_sounds(text: str) -> set[str]:
    """Of the words that read otherwise in Latin letters, so that the index finds them from there."""
    if text.isascii():
        return set()
    pairs = zip(frozen.words(text), in_latin(text), strict=True)
    return {sound(latin) for word, latin in pairs if latin != word}
