"""Word search through the keyed index: by relevance, then by score."""

import math
from collections import Counter

from django.db.models import QuerySet

from governance import clock
from governance.models import Memory, StatusGroup
from governance.queries import paging, postings
from governance.queries.actors import Actor
from governance.queries.paging import Page
from governance.rules import decay, text
from governance.storage.terms import Terms

_TERMS = 32
_RESULTS = 1000
_TYPICAL_STORE = 10_000  # stands in for the number of memories when weighing a word by its rarity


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
    narrowing: list[int],
    shelves: list[int],
    actor: Actor,
    scope: str | None,
    limit: int,
    cursor: str | None,
) -> Page[Memory]:
    """Those of `rows` that hold any word of the query. `narrowing` are terms that all of them have."""
    words = [Terms(actor.tenant.id).word(term) for term in query_terms(query)]
    found = postings.read(dict.fromkeys([*narrowing, *words], postings.LIST_LIMIT), shelves, actor, scope)
    found.complete(narrowing or words)
    if actor.is_agent and shelves != [StatusGroup.ACTIVE]:
        # Off the active shelf lie other sources' held writes, which must not sway even the order.
        seen = set(rows.filter(id__in=set().union(*found.records.values())).values_list("id", flat=True))
        found.records = {term: records & seen for term, records in found.records.items()}
    relevance: Counter[int] = Counter()
    for word in words:
        weight = round(100 * math.log(1 + _TYPICAL_STORE / max(len(found.records[word]), 1)))
        relevance.update(dict.fromkeys(found.records[word], weight))
    within = [found.records[term] for term in narrowing if term not in found.cut_short]
    best = sorted(set(relevance).intersection(*within), key=lambda record: (-relevance[record], -record))

    fading = decay.fading(clock.now(), actor.policy.settings.half_life_days)
    start = 0
    if cursor:
        fading, start = paging.numbers_in(cursor, 2)
        start = max(start, 0)
    candidates = rows.filter(id__in=best[:_RESULTS]).values_list("id", "rank", "pinned")
    order = sorted(
        (
            (relevance[record], rank - (0 if pinned else fading), record)
            for record, rank, pinned in candidates
        ),
        reverse=True,
    )
    shown = [record for *_, record in order[start : start + limit]]
    memories = rows.in_bulk(shown)
    more = len(order) > start + limit
    items = [memories[record] for record in shown if record in memories]
    return Page(items, paging.cursor_of(fading, start + limit) if more else None)
