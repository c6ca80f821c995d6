"""Words, lemmas and sentences: the one reading of text that the rules and the index share."""

from functools import lru_cache
from itertools import islice, pairwise

import regex
import sentencex
import simplemma

from governance.rules import wordlists
from governance.rules.frozen import Token as Token
from governance.rules.frozen import canonical as canonical
from governance.rules.frozen import fold as fold
from governance.rules.frozen import is_spaceless as is_spaceless
from governance.rules.frozen import normalise as normalise
from governance.rules.frozen import readings as readings
from governance.rules.frozen import tokens as tokens
from governance.rules.frozen import words as words

# An index built under another value is rebuilt at the next start.
TERMS_VERSION = f"3/simplemma-{simplemma.__version__}"

_LINE = regex.compile(r"\s*+[^\r\n\v\f\x85\u2028\u2029]*+\s*+")
_LONGEST_WORD = 40
_CORRECTED = {form: base for base, *forms in map(str.split, wordlists.lines("lemmas")) for form in forms}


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
