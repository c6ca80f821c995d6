"""Words that name one thing exactly. To a model INV-2041 and INV-2042 are alike, so rules tell them apart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import pairwise

from governance.rules import text, wordlists

_SHAPES = re.compile(
    r"""[a-z]+[#+-]+           # C#, O-
    | [a-z].*\d.*              # INV-2041, v2, b12
    | \d+(\.\d+){2,}           # 1.2.3
    | \d{5,}                   # too long for a year or a count
    | \d+[a-z]+\d\w*           # 9f3c2
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(r"\d[\d.-]*")
_VERSION = re.compile(r"\d+\.\d+")
_CODED = re.compile(r"\b([A-Z]{2,4})[ -]?([0-9]+)\b")
_IN_PASSING = re.compile(r"^v(?=\d)|(?<=[a-z])-(?=\d)")


def among(
    words: Sequence[str], capitalised: Set[int] = frozenset(), codes: Set[int] = frozenset()
) -> list[str]:
    """A plain number is one after a label ("ticket 88"), a code ("TP 1351") or a name ("Python 3.10")."""
    labels = wordlists.words("numbered-things")
    return list(
        dict.fromkeys(
            word
            for at, (before, word) in enumerate(pairwise(["", *words]))
            if _SHAPES.fullmatch(word)
            or ((before in labels or at - 1 in codes) and _NUMBER.fullmatch(word))
            or (at - 1 in capitalised and _VERSION.fullmatch(word))
        )
    )


def codes_before(written: str) -> dict[str, set[str]]:
    """By number: "TP 1351", "TP-1351" and "TP1351" all give 1351 the code "tp". "ID" is only a label."""
    found = defaultdict(set)
    for code, number in _CODED.findall(written):
        if code.lower() not in wordlists.words("numbered-things"):
            found[number].add(code.lower())
    return dict(found)


def held(asked: Iterable[str], codes: Mapping[str, Set[str]], memory: str) -> tuple[str, ...]:
    """Those that a memory has. "v2.1" is "2.1" and "INV 7" is "INV-7", but "BA 1351" is not "TP 1351"."""
    pairs = pairwise(text.words(memory))
    joined = (label + number for label, number in pairs if label.isalpha() and number.isdecimal())
    known, theirs = {plain(each) for each in (*text.filed_terms(memory), *joined)}, codes_before(memory)
    return tuple(
        each
        for each in asked
        if (codes[each] & theirs[each] if each in codes and each in theirs else plain(each) in known)
    )


def plain(word: str) -> str:
    return _IN_PASSING.sub("", word)
