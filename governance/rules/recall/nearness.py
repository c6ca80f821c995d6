"""With the models: what is embedded of a question, and which of the nearest memories are worth opening."""

import heapq
from collections.abc import Iterable, Mapping, Set

from governance.rules import passages, subjects
from governance.rules.recall import blending, variety
from governance.rules.recall.focusing import Focus
from governance.rules.recall.why import Near, Why

_OPENED, _OPENED_OF_OTHERS = 16, 4
_AROUND = 3  # memories before and after
READ_WHOLE = 300  # characters


def to_embed(focused: Focus) -> str:
    """Without the party's name, as memories are embedded without their subjects'."""
    return passages.without_names(focused.query.written, [subjects.USER, *(e.name for e in focused.parties)])


def shortlist_with_meaning(focused: Focus, near: Mapping[int, Near], limit: int) -> list[int]:
    """The best by words and meaning together, and a few of other people's to set them against."""
    words, around = focused.likely, context(focused, near)
    ranks = {
        record: blending.rank(Why(words.get(record, 0), each.cosine, context=around.get(record, 0)))
        for record, each in near.items()
    }

    def best(records: Iterable[int], count: int) -> list[int]:
        return heapq.nlargest(count, records, key=lambda each: (each in focused.exact, ranks[each], each))

    def varied(records: Set[int], count: int) -> list[int]:
        if records & focused.exact:  # then no other may answer
            return best(records, count)
        return variety.varied(best(records, count), {each: near[each] for each in records}, count)

    if not focused.parties or focused.is_about_owner:
        return varied(ranks.keys(), max(limit, _OPENED + _OPENED_OF_OTHERS))
    own = ranks.keys() & focused.records
    return varied(own, max(limit, _OPENED)) + best(ranks.keys() - own, _OPENED_OF_OTHERS)


def context(focused: Focus, near: Mapping[int, Near]) -> dict[int, float]:
    """Facts noted together come from one occasion, and only one of them may name it."""
    order = sorted(focused.filed)
    cosines = [(near[record].cosine or 0) if record in near else 0 for record in order]
    return {
        record: max([0, *cosines[max(at - _AROUND, 0) : at], *cosines[at + 1 : at + 1 + _AROUND]])
        for at, record in enumerate(order)
        if record in near
    }
