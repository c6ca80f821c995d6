"""Which sentences are worth putting to the judge together. A pair costs about as much as ten vectors."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from governance.actions.judging.embedding import Embedded
from governance.judges.base import Pair
from governance.models import Memory
from governance.rules import sentence, subjects, text, whom, wordlists
from governance.rules.whom import Relation
from governance.storage.vectors import Array

# For each new sentence: how many old ones, and the least cosine. Two people's memories rarely meet,
# and only where they say nearly the same, as when a role has gone from one to the other.
TAKEN = {Relation.SAME: (3, 0.15), Relation.MAYBE_OTHER: (1, 0.7)}
MOST_PAIRS = 48  # a write's
_PER_RANK = 0.2
_BEHIND_THE_CROWD, _LOOKED_AT = 2, 32


class Match(NamedTuple):
    old: Embedded
    pair: Pair


class _Near(NamedTuple):
    cosine: float
    rank: int  # among those of the new sentence
    new_sentence: int
    old: Embedded
    old_sentence: int


def matches(new: Embedded, others: Sequence[Embedded], replaced: Sequence[str] = ()) -> list[Match]:
    related: defaultdict[Relation, list[Embedded]] = defaultdict(list)
    for each in others:
        if each.memory.uid not in replaced and _may_oppose(new.memory, each.memory):
            related[whom.relation(new.about, each.about)].append(each)
    near = [each for kind in TAKEN if related[kind] for each in _nearest(new, related[kind], *TAKEN[kind])]
    found = [
        Match(each.old, Pair(each.old.sentence(each.old_sentence), new.sentence(each.new_sentence)))
        for each in _spread(near)[:MOST_PAIRS]
    ]
    return [each for each in found if len({text.canonical(said.text) for said in each.pair}) == 2]


def _nearest(new: Embedded, others: list[Embedded], count: int, least: float) -> Iterator[_Near]:
    rows = [(each, at) for each in others for at in range(len(each.rows))]
    cosines = new.directions @ np.concatenate([each.directions for each in others]).T
    for at, own in enumerate(cosines):
        near = [_Near(own[row], rank, at, *rows[row]) for rank, row in enumerate(_highest(own, least))]
        yield from near[:count]
        yield from _behind_the_crowd(new, near[:count], near[count:])


def _highest(cosines: Array, least: float) -> Array:
    """Their positions, in order. Long texts have tens of thousands, so only these few are sorted."""
    cut = np.partition(cosines, -_LOOKED_AT)[-_LOOKED_AT] if len(cosines) > _LOOKED_AT else least
    found = np.flatnonzero(cosines >= max(cut, least))
    return found[np.argsort(-cosines[found], kind="stable")[:_LOOKED_AT]]


def _behind_the_crowd(new: Embedded, taken: list[_Near], rest: list[_Near]) -> Iterator[_Near]:
    """People talk of Denver before they move there, and all of that is nearer than "Lives in Austin"."""
    if len(taken) < 2 or not rest:
        return
    ours = _topic_words(new, taken[0].new_sentence)
    shared = Counter(word for each in taken for word in ours & _topic_words(each.old, each.old_sentence))
    if crowd := {word for word, times in shared.items() if times > 1}:
        apart = (each for each in rest if crowd.isdisjoint(_topic_words(each.old, each.old_sentence)))
        for rank, each in enumerate(islice(apart, _BEHIND_THE_CROWD), 1):
            yield each._replace(rank=rank)


def _topic_words(embedded: Embedded, at: int) -> set[str]:
    words = set(text.words(embedded.sentence(at).text))
    return words.difference(wordlists.words("stopwords"), [subjects.USER], *embedded.about.names)


def _spread(near: list[_Near]) -> list[_Near]:
    """Each sentence's closest first, on either side, so that one much-repeated topic hides no other."""
    taken: Counter[tuple[Embedded, int]] = Counter()
    ranked = []
    for each in sorted(near, key=lambda each: -each.cosine):
        ranked.append((each.cosine - _PER_RANK * (each.rank + taken[each.old, each.old_sentence]), each))
        taken[each.old, each.old_sentence] += 1
    return [each for _, each in sorted(ranked, key=lambda each: -each[0])]


def _may_oppose(new: Memory, old: Memory) -> bool:
    """What holds the same key is a rival anyway, and the key's policy settles it.

    Under different keys, values such as "Porto" and "Bern" answer different questions, and two
    JSON records describe different things.
    """
    ours, theirs = new.content.key, old.content.key
    if not (ours and theirs):
        return old.uid != new.uid
    if _is_record(new.content.text) and _is_record(old.content.text):
        return False
    is_value = sentence.is_bare_value
    return text.normalise(ours) != text.normalise(theirs) and not (
        is_value(new.content.text) or is_value(old.content.text)
    )


def _is_record(written: str) -> bool:
    try:
        return written.startswith("{") and isinstance(json.loads(written), dict)
    except (ValueError, RecursionError):
        return False
