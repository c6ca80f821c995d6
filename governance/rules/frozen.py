"""The reading of text behind hashes that can never be rebuilt. Its output must not change.

An erasure marker is a hash of `words`, and the name is gone. Import ids hash `normalise`, `canonical`
and `name_key`, and reservations hash `normalise`. A different reading would let an erased person back in.
So this module imports nothing of the project, and tests/rules/test_frozen.py pins what it returns.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import regex
from anyascii import anyascii

# Korean has spaces, but glues particles to names, so it is read by character too.
_SPACELESS = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_SPACELESS}]"
_TOKEN = regex.compile(
    rf"(?={_SPACELESS})\X|{_LETTER}(?:{_LETTER}|\p{{M}}|\p{{Cf}})*+|\p{{Extended_Pictographic}}", regex.V1
)
_ASCII_TOKEN = re.compile("[A-Za-z0-9]+")  # the same on ASCII, and several times quicker
_STARTS_SPACELESS = regex.compile(_SPACELESS)
_SPACE_IN_SPACELESS = regex.compile(rf"(?<={_SPACELESS}) | (?={_SPACELESS})")
_IGNORED_IN_WORDS = regex.compile(
    r"\p{Default_Ignorable_Code_Point}|\p{Cf}"
    r"|(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}])\p{M}++"
)
_ODD_LATIN = regex.compile(r"[\p{Latin}--\p{ASCII}]", regex.V1)
_ALL_BUT_POWERS = regex.compile(r"\P{No}+")  # NFKC would turn 2² into 22
_MAY_BE_ENCODED = re.compile(r"[%&<\\]|[a-z][A-Z]|[A-Za-z][0-9]")
_ESCAPE_OR_TAG = re.compile(r"\\[nrt]|</?[A-Za-z]+ ?/?>|\x00")
_ENDLESS_REFERENCE = re.compile("&#[0-9]{12,}")  # `html.unescape` raises on a number too long for `int`
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_IDENTIFIER = re.compile("(?<![A-Za-z])(?:[a-z]++|(?:[A-Z][a-z]++){2})[A-Z][A-Za-z]*+")  # not "MaryAnn"
_BEFORE_NUMBER = re.compile("(?<=[A-Za-z]{3})(?=[0-9]{1,4}(?![0-9A-Za-z]))")  # as in a numbered handle
_FINAL_PUNCTUATION = " .!?,;:。、।؟"


class Token(NamedTuple):
    """A folded run of letters and digits, or one character of a script without spaces, with its place."""

    word: str
    start: int
    end: int


def normalise(text: str) -> str:
    """The text apart from Unicode form, case and spacing."""
    if text.isascii():
        return " ".join(text.lower().split())
    composed = _ALL_BUT_POWERS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return _SPACE_IN_SPACELESS.sub("", " ".join(composed.casefold().split()))


def canonical(text: str) -> str:
    """Equal for two texts that count as duplicates."""
    normal = normalise(text)
    return normal.rstrip(_FINAL_PUNCTUATION) or normal


def fold(text: str) -> str:
    """The text without case, accents and invisible characters."""
    if text.isascii():
        return text.lower()
    bare = _IGNORED_IN_WORDS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _ODD_LATIN.sub(lambda letter: anyascii(letter[0]).lower(), bare))


def readings(text: str) -> list[str]:
    """The text and, if that differs, the same with escapes, camelCase and a handle's number undone."""
    if not _MAY_BE_ENCODED.search(text):
        return [text]
    plain = _ESCAPE_OR_TAG.sub(" ", html.unescape(_ENDLESS_REFERENCE.sub(" ", unquote(text))))
    plain = _IDENTIFIER.sub(lambda word: _HUMP.sub(" ", word[0]), plain)
    plain = _BEFORE_NUMBER.sub(" ", plain)
    return [text] if plain == text else [text, plain]


def tokens(text: str) -> list[Token]:
    if text.isascii():
        return [Token(match[0], *match.span()) for match in _ASCII_TOKEN.finditer(text.lower())]
    return [Token(fold(match[0]), *match.span()) for match in _TOKEN.finditer(text)]


def words(text: str) -> list[str]:
    """The words of `tokens`, for callers that need no positions."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    return [fold(word) for word in _TOKEN.findall(text)]


def is_spaceless(word: str) -> bool:
    return not word.isascii() and _STARTS_SPACELESS.match(word) is not None


def name_key(name: str) -> str:
    """Equal for two spellings of one name."""
    return " ".join(words(name)) or normalise(name)


def runs(words: Sequence[str], lengths: Iterable[int]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Every run of consecutive words of the given lengths, with its position."""
    for length in lengths:
        yield from enumerate(zip(*(words[skip:] for skip in range(length)), strict=False))
