"""Cutting text into pieces that a small model reads whole."""

import re
from collections.abc import Iterable, Iterator, Sequence

from governance.rules import negation, sentence
from governance.rules import text as plain

Span = tuple[int, int]

_LONGEST = 280  # characters
_STEP = 180  # less than that, so that a statement on the edge of one piece is whole in the next
_NUMBERING = re.compile(r"(\d{1,2}\.)?")  # of a list; or nothing at all


def sentences(text: str, at_most: int) -> list[Span]:
    """Past `at_most`, neighbours are joined to fit."""
    return _joined(list(_sentences(text)), at_most) or [(0, len(text))]


def spans(text: str, at_most: int) -> list[Span]:
    """As `sentences`, with a long one in overlapping pieces."""
    pieces = [piece for span in _sentences(text) for piece in _pieces(text, *span)]
    return _joined(pieces, at_most) or [(0, min(len(text), _LONGEST))]


def _sentences(text: str) -> Iterator[Span]:
    end = 0
    for each in plain.sentences(text):
        start, end = end + len(each) - len(each.lstrip()), end + len(each)
        if not _NUMBERING.fullmatch(each.strip()):
            yield start, start + len(each.strip())


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > _LONGEST:
        yield start, _word_edge(text, start + _LONGEST)
        start = _word_edge(text, start + _STEP)
    yield start, end


def _word_edge(text: str, at: int) -> int:
    return text.rfind(" ", at - 30, at) + 1 or at


def _joined(found: list[Span], at_most: int) -> list[Span]:
    group = -(-len(found) // at_most) or 1
    return [(found[at][0], found[at : at + group][-1][1]) for at in range(0, len(found), group)]


def is_one_fact(text: str) -> bool:
    """One plain clause, with no list in it."""
    first, *more = plain.sentences(text, 2) or [""]
    return not more and negation.read(sentence.read(first)) is not None


def around(said: Sequence[Span], best_first: Iterable[int], size: int, count: int) -> list[Span]:
    """Passages of about `size` characters: the best sentences, each with what follows and precedes it."""
    found: list[Span] = []
    for at in best_first:
        if any(start <= said[at][0] < end for start, end in found):
            continue
        first = last = at
        while said[last][1] - said[first][0] < size and (first, last) != (0, len(said) - 1):
            if last < len(said) - 1 and (last - at <= at - first or not first):
                last += 1
            else:
                first -= 1
        found.append((said[first][0], said[last][1]))
        if len(found) == count:
            break
    return found


def without_names(text: str, names: Iterable[str]) -> str:
    """A shared name makes any two texts look alike, and so hides what each is about."""
    named = {word for name in names for word in name.casefold().split()}
    kept = [word for word in text.split() if _bare(word) not in named]
    return " ".join(kept) or text


def _bare(word: str) -> str:
    return word.casefold().strip(".,:;!?()").removesuffix("'s").removesuffix("’s")
