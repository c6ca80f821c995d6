"""Word search through the keyed index: by relevance, then by score. It reaches every match, however old.

Memories with a rare word of the query come first, weighed by all the words that they hold. Those with only
common words follow, read in order of score: first with all of them, then with some. A cursor keeps the
weights, so that what is written between two pages reorders nothing.
"""

import math
from collections import Counter
from itertools import groupby

from django.db.models import Q, QuerySet

from governance.models import Memory, StatusGroup
from governance.queries import access, filters, paging
from governance.queries.actors import Actor
from governance.queries.paging import Page
from governance.queries.score_order import ScoreOrder
from governance.rules import text
from governance.storage import index
from governance.storage.terms import Terms

Place = tuple[int, int, int]  # relevance, then as in `ScoreOrder`
_TERMS = 32
_TYPICAL_STORE = 10_000  # stands in for the number of memories when weighing a word by its rarity
_COMMON = 0  # in place of a weight
_COMMON_WEIGHT = 200  # beside a rare word; less than any of those
_ALL_COMMON, _SOME_COMMON = 2, 1  # relevances


def query_terms(query: str) -> list[str]:
    """Where a script has no spaces, a character alone counts only if it is in no pair."""
    found = list(dict.fromkeys(text.terms(query)))
    words = set(text.words(query))
    pairs = "".join(term for term in found if text.is_spaceless(term) and term not in words)
    return [term for term in found if not (text.is_spaceless(term) and term in words and term in pairs)][
        :_TERMS
    ]


def ranked(
    query: str,
    rows: QuerySet[Memory],
    shelves: list[int],
    actor: Actor,
    scope: str | None,
    limit: int,
    cursor: str | None,
) -> Page[Memory]:
    """Those of `rows` that hold any word of the query."""
    words = [Terms(actor.tenant.id).word(term) for term in query_terms(query)]
    after: Place | None = None
    if cursor:
        numbers = paging.numbers_in(cursor, 6 + len(words))
        order, after = ScoreOrder.resumed(numbers[:3], actor), (numbers[3], numbers[4], numbers[5])
        weights = dict(zip(words, numbers[6:], strict=True))
        lists = filters.posted([word for word in words if weights[word]], index.ALL, shelves, actor, scope)
    else:
        order, lists = ScoreOrder.now(actor), filters.posted(words, filters.FEW + 1, shelves, actor, scope)
        weights = {word: _weight(lists[word], shelves, actor, scope) for word in words}
    common = [word for word in words if weights[word] == _COMMON]
    relevance: Counter[int] = Counter()
    for word in filter(weights.get, words):
        relevance.update(dict.fromkeys(lists[word], weights[word]))
    for record, own in index.terms_of(relevance if common else ()).items():
        relevance[record] += _COMMON_WEIGHT * len(set(common).intersection(own))

    found = _with_rare_words(relevance, rows, order, after, limit + 1)
    if common:
        rest = rows.exclude(filters.holds(set(words).difference(common), shelves))
        scopes = access.scopes(actor, scope)
        for tier, having in _tiers(common, shelves).items():
            if len(found) <= limit and not (after and after[0] < tier):
                matching = rest.filter(having)
                parts = [matching.filter(scope=each) for each in scopes] if scopes else [matching]
                last = after[1:] if after and after[0] == tier else None
                found += [(tier, *place) for place, _ in order.best(parts, matching, last, limit + 1)]
    shown = rows.in_bulk([place[2] for place in found[:limit]])
    more = len(found) > limit
    following = paging.cursor_of(*order.numbers, *found[limit - 1], *weights.values()) if more else None
    return Page([shown[place[2]] for place in found[:limit] if place[2] in shown], following)


def _weight(records: set[int], shelves: list[int], actor: Actor, scope: str | None) -> int:
    count = len(records)
    if count > filters.FEW:
        return _COMMON
    if actor.is_agent and shelves != [StatusGroup.ACTIVE]:
        # Off the active shelf lie other sources' held writes, which must not sway even the order.
        count = access.memories(actor, scope).filter(id__in=records).count()
    return round(100 * math.log(1 + _TYPICAL_STORE / max(count, 1)))


def _with_rare_words(
    relevance: Counter[int], rows: QuerySet[Memory], order: ScoreOrder, after: Place | None, count: int
) -> list[Place]:
    """Reads rows by falling relevance, until it has enough."""
    found: dict[int, Place] = {}
    waiting: list[int] = []
    ahead = [(record, value) for record, value in relevance.most_common() if not after or value <= after[0]]
    for _, equals in groupby(ahead, lambda each: each[1]):
        waiting += [record for record, _ in equals]
        if len(waiting) < count and waiting[-1] != ahead[-1][0]:
            continue
        read = paging.where(rows.values_list("id", "rank", "pinned"), "id", waiting)
        levels = {record: order.level(rank, pinned) for record, rank, pinned in read}
        levels |= {row.id: level for row, level in order.moved(rows).items() if row.id in levels}
        places = ((relevance[record], level, record) for record, level in levels.items())
        found |= {place[2]: place for place in places if not after or place < after}
        if len(found) >= count:
            break
        waiting = []
    return sorted(found.values(), reverse=True)[:count]


def _tiers(common: list[int], shelves: list[int]) -> dict[int, Q]:
    every = Q(*(filters.holds([word], shelves) for word in common))
    some = {_SOME_COMMON: filters.holds(common, shelves) & ~every} if len(common) > 1 else {}
    return {_ALL_COMMON: every} | some
