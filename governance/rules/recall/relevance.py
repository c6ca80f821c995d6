"""How much of a question a memory speaks to."""

from collections import defaultdict
from collections.abc import Mapping, Set

from governance.rules.recall.question import related

Met = Mapping[str, float]  # the question's terms that a memory holds, each with what it counts for

RELATED = 0.6  # a related word, beside the word itself
# What a memory lends to the one written so many places after it. An occasion is named before its details.
_LENT = {-3: 0.22, -2: 0.28, -1: 0.35, 1: 0.5, 2: 0.4, 3: 0.32}


def met_by(held: Set[str], weights: Mapping[str, float]) -> Met:
    return {term: 1 if term in held else RELATED for term in weights if term in held or related(term) & held}


def alone(met: Met, weights: Mapping[str, float]) -> float:
    return sum(weights[term] * share for term, share in met.items())


def covered(met: Met, weights: Mapping[str, float]) -> float:
    """Like `alone`, but it does not matter whether the memory uses the question's own words."""
    return sum(weights[term] for term in met)


def in_context(
    records: Set[int], met: Mapping[int, Met], weights: Mapping[str, float], wanted: Set[int]
) -> dict[int, float]:
    """The relevance of the wanted among one subject's records, each read with those written around it.

    Facts noted together come from one occasion, and only the first may name it: "went to Oslo",
    then "loved the opera". What is lent never lifts a memory to the level of one that holds every term.
    """
    order = sorted(records)
    places = {place: record for place, record in enumerate(order) if record in wanted}
    lenders = [(place, met[record]) for place, record in enumerate(order) if record in met]
    lent: dict[int, dict[str, float]] = defaultdict(dict)
    for place, held in lenders:
        for distance, part in _LENT.items():
            if place + distance in places:
                terms = lent[places[place + distance]]
                for term, share in held.items():
                    if part * share > terms.get(term, 0):
                        terms[term] = part * share
    return {record: _with_lent(met.get(record, {}), terms, weights) for record, terms in lent.items()}


def _with_lent(own: Met, lent: Met, weights: Mapping[str, float]) -> float:
    if not own:
        return alone(lent, weights)
    direct = alone(own, weights)
    repeated = sum(weights[term] * share * own.get(term, 0) for term, share in lent.items())
    return direct + (alone(lent, weights) - repeated) + (1 - direct) * repeated
