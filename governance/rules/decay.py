"""How a memory's significance fades."""

import math
from datetime import datetime

VOTE = 0.15
_RANK_UNIT = 10**9
_LEAST_IMPORTANCE = 1e-9


def score(
    importance: float, created_at: datetime, now: datetime, half_life_days: float, pinned: bool
) -> float:
    age_days = 0 if pinned else max((now - created_at).total_seconds() / 86_400, 0)
    return float(importance * 0.5 ** (age_days / half_life_days))


def voted(importance: float, up: bool) -> float:
    return round(min(max(importance + (VOTE if up else -VOTE), 0), 1), 9)


def rank(importance: float, created_at: datetime, half_life_days: float, pinned: bool) -> int:
    """A number that orders memories by score and never changes with time, so it can be indexed.

    All scores fade at one rate, so log2(score) is this rank less `fading(now)`; for a pinned
    memory it is the rank itself.
    """
    level = round(math.log2(max(importance, _LEAST_IMPORTANCE)) * _RANK_UNIT)
    return level if pinned else level + fading(created_at, half_life_days)


def fading(moment: datetime, half_life_days: float) -> int:
    return round(moment.timestamp() / 86_400 / half_life_days * _RANK_UNIT)
