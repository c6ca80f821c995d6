"""Many memories may share a question's words or topic, and not answer it. They must not take every place."""

from collections.abc import Mapping, Sequence

import numpy as np

from governance.rules.recall.why import RELATED, Near

_PLACES = 4


def varied(hopeful: Sequence[int], near: Mapping[int, Near], count: int) -> list[int]:
    """The first so many, but a few places go to any of `near` that bear on it and are unlike the others."""
    leading = hopeful[: count - _PLACES]
    return list(dict.fromkeys([*leading, *_unlike(leading, near), *hopeful]))[:count]


def _unlike(leading: Sequence[int], near: Mapping[int, Near]) -> list[int]:
    """By maximal marginal relevance: near the question, less the likeness to any that has a place."""
    taken = [each.direction for each in map(near.__getitem__, leading) if each.direction is not None]
    rest = [each for each in sorted(near.keys() - leading) if (near[each].cosine or 0) >= RELATED]
    if not (taken and rest):
        return []
    cosines = np.array([near[each].cosine for each in rest])
    directions = np.array([near[each].direction for each in rest])
    margins, found = cosines - (directions @ np.array(taken).T).max(1), []
    for _ in range(min(_PLACES, len(rest))):
        at = int(margins.argmax())
        found.append(rest[at])
        margins = np.minimum(margins, cosines - directions @ directions[at])
        margins[at] = -np.inf
    return found
