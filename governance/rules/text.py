"""Words, lemmas and sentences: the one reading of text that the rules and the index share."""

import html
import re
import unicodedata
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import unquote

import regex
import sentencex
import simplemma
from anyascii import anyascii

from governance.rules import wordlists

# An index built under another value is rebuilt at the next start.
TERMS_VERSION = f"3/simplemma-{simplemma.__version__}"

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
_LINE = regex.compile(r"\s*+[^\r\n\v\f\x85\u2028\u2029]*+\s*+")
_MAY_BE_ENCODED = re.compile(r"[%&<\\]|[a-z][A-Z]|[A-Za-z][0-9]")
_ESCAPE_OR_TAG = re.compile(r"\\[nrt]|</?[A-Za-z]+ ?/?>|\x00")
_ENDLESS_REFERENCE = re.compile("&#[0-9]{12,}")  # `html.unescape` raises on a number too long for `int`
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_IDENTIFIER = re.compile("(?<![A-Za-z])(?:[a-z]++|(?:[A-Z][a-z]++){2})[A-Z][A-Za-z]*+")  # not "MaryAnn"
_BEFORE_NUMBER = re.compile("(?<=[A-Za-z]{3})(?=[0-9]{1,4}(?![0-9A-Za-z]))")  # as in a numbered handle
_FINAL_PUNCTUATION = " .!?,;:。、।؟"
_LONGEST_WORD = 40
_CORRECTED = {form: base for base, *forms in map(str.split, wordlists.lines("lemmas")) for form in forms}


class Token(NamedTuple):
    """A folded word, or one character of a script without spaces, and where it stands."""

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


def lemma(word: str) -> str:
    """The English dictionary form of a folded word; any other word is its own lemma."""
    return _lemma(word) if word.isascii() and word.isalpha() and len(word) <= _LONGEST_WORD else word


@lru_cache(maxsize=65_536)
def _lemma(word: str) -> str:
    return _CORRECTED.get(word) or simplemma.lemmatize(word, lang="en").lower()


def is_ordinary(word: str) -> bool:
    """Whether a folded word is in the English dictionary, and not known as a name."""
    return (
        word.isascii()
        and word not in wordlists.words("word-names")
        and simplemma.is_known(word, lang="en")
        and simplemma.lemmatize(word.title(), lang="en").islower()
    )


def terms(text: str) -> list[str]:
    """What the index knows a text by: lemmas, and character pairs for scripts without spaces.

    A word's term never depends on its neighbours or its case, so a name's terms are among those
    of every text that holds the name. Erasure relies on this.
    """
    found, stopwords = words(text), wordlists.words("stopwords")
    single = [lemma(word) for word in found if word not in stopwords]
    if text.isascii():
        return single
    return single + [a + b for a, b in pairwise(found) if is_spaceless(a) and is_spaceless(b)]


def sentences(text: str, at_most: int | None = None) -> list[str]:
    """Sentences with their trailing space, so that joined they are the text. A line break ends one."""
    found: list[str] = []
    for line in islice(filter(None, (match[0] for match in _LINE.finditer(text))), at_most):
        starts, position, previous = [], 0, ""
        for piece in filter(None, map(str.strip, sentencex.segment("en", line))):
            position = line.index(piece, position)
            if not _parts_title_from_name(previous, piece):
                starts.append(position)
            position, previous = position + len(piece), piece
        found += [line[start:end] for start, end in pairwise([0, *starts[1:], len(line)])]
    return found[:at_most]


def _parts_title_from_name(before: str, after: str) -> bool:
    """The library ends a sentence at "Ms." and a few other titles."""
    if not (before.endswith(".") and after[0].isupper()):
        return False
    title = before[:-1].rpartition(" ")[2].lstrip("(\"'“‘")
    return (
        title.lower() in wordlists.words("abbreviated-titles")
        and (title.istitle() or (title.isupper() and after.isupper()))  # not "5 ms." or "She has MS."
        and wordlists.words("stopwords").isdisjoint(words(after)[:1])
    )
