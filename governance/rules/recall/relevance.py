"""How much of a question a memory speaks to."""

from collections.abc import Mapping, Set

from governance.rules.recall.question import related

Met = Mapping[str, float]  # the question's terms that a memory holds, each with what it counts for

RELATED = 0.8  # a related word, beside the word itself
_LENT = 0.5
_REACH = 2


def met_by(held: Set[str], weights: Mapping[str, float]) -> Met:
    return {term: 1 if term in held else RELATED for term in weights if term in held or related(term) & held}


def alone(met: Met, weights: Mapping[str, float]) -> float:
    return sum(weights[term] * share for term, share in met.items())


def in_context(records: Set[int], met: Mapping[int, Met], weights: Mapping[str, float]) -> dict[int, float]:
    """The relevance of one subject's records, each read with those written just before and after it.

    Facts noted together come from one occasion, and only the first may name it: "went to Oslo",
    then "loved the opera". What is lent never lifts a memory to the level of one that holds every term.
    """
    order = sorted(records)
    lent: dict[int, dict[str, float]] = {}
    for position, record in enumerate(order):
        for term, share in met.get(record, {}).items():
            for other in order[max(position - _REACH, 0) : position + _REACH + 1]:
                terms = lent.setdefault(other, {})
                if other != record:
                    terms[term] = max(terms.get(term, 0), _LENT * share)
    return {record: _with_lent(met.get(record, {}), terms, weights) for record, terms in lent.items()}


def _with_lent(own: Met, lent: Met, weights: Mapping[str, float]) -> float:
    direct = alone(own, weights)
    repeated = sum(weights[term] * share * own.get(term, 0) for term, share in lent.items())
    return direct + (alone(lent, weights) - repeated) + (1 - direct) * repeated
