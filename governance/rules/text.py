"""Words, lemmas and sentences: the one reading of text that the rules and the index share."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise

import regex
import sentencex
import simplemma

from governance.rules import frozen, wordlists
from governance.rules.frozen import Token, canonical, fold, is_spaceless, normalise, readings

# Passed on from `frozen`, so that callers need only this module.
__all__ = ["Token", "canonical", "fold", "is_spaceless", "normalise", "readings"]

# An index built under another value is rebuilt at the next start.
TERMS_VERSION = f"4/simplemma-{simplemma.__version__}"

LONGEST_SIGNED = 2  # letters before a sign that belongs to the word
_MAY_JOIN = re.compile(r"[\d#+−-]")
_SIGN = re.compile(r"(?:#|\+\+?|[-−])(?![\w#+−-])|\+\+(?=\d)")
_GRADES = frozenset({"a", "b", "ab", "c", "d", "o"})  # which take a minus, as blood groups do
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DIGIT = re.compile(r"\d")
_LINE = regex.compile(r"\s*+[^\r\n\v\f\x85\u2028\u2029]*+\s*+")
_LONGEST_WORD = 40
_CORRECTED = {form: base for base, *forms in map(str.split, wordlists.lines("lemmas")) for form in forms}


def tokens(text: str) -> list[Token]:
    """Folded words and where they stand. "C#", "O-", "3.10" and "INV-2041" are one word each."""
    pieces = frozen.tokens(text)
    if not _MAY_JOIN.search(text):
        return pieces
    found: list[Token] = []
    for word, start, end in pieces:
        if found and len(found[-1].word) < _LONGEST_WORD:
            last, gap = found[-1], text[found[-1].end : start].replace("‑", "-")
            if _joins(last.word, gap, word):
                found[-1] = Token(last.word + gap + word, last.start, end)
                continue
        sign = (
            _SIGN.match(text, end)
            if len(word) <= LONGEST_SIGNED and word.isascii() and word.isalpha()
            else None
        )
        if sign and (sign[0] not in "-−" or word in _GRADES):
            word, end = word + sign[0].replace("−", "-"), sign.end()
        found.append(Token(word, start, end))
    return found


def _joins(before: str, gap: str, after: str) -> bool:
    if gap == "-":
        return (before + after).isascii() and _DIGIT.search(after) is not None
    if gap == ",":
        return before[-1].isdecimal() and len(after) == 3 and after.isdecimal()
    return gap in (".", ":", "/") and before[-1].isdecimal() and after[0].isdecimal()


def words(text: str) -> list[str]:
    """The words of `tokens`, for callers that need no positions."""
    return [token.word for token in tokens(text)] if _MAY_JOIN.search(text) else frozen.words(text)


def ungrouped(word: str) -> str:
    """ "5,000" as "5000"."""
    return word.replace(",", "") if "," in word and _THOUSANDS.fullmatch(word) else word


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
    """What a question looks up: lemmas, and character pairs for scripts without spaces."""
    return _terms(words(text))


def filed_terms(text: str) -> set[str]:
    """What a text is found by: its terms, "2041" for "INV-2041", and "ticket-8812" for "ticket 8812"."""
    found = words(text)
    if not _DIGIT.search(text):
        return set(_terms(found))
    parts = [part for word in found if _DIGIT.search(word) for part in re.split("[-/]", word)]
    labels = wordlists.words("numbered-things")
    joined = [
        f"{label}-{number}" for label, number in pairwise(found) if label in labels and number.isdecimal()
    ]
    return {*_terms(found), *_terms(parts), *joined}


def erasure_terms(text: str) -> list[str]:
    """The terms of every run of letters and digits, however it is joined to the next.

    Such a term never depends on its neighbours or its case, so a name's terms are among those
    of every text that holds the name. Erasure relies on this.
    """
    return _terms(frozen.words(text))


def _terms(found: Sequence[str]) -> list[str]:
    stopwords = wordlists.words("stopwords")
    single = [lemma(ungrouped(word)) for word in found if word not in stopwords]
    if all(map(str.isascii, found)):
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
