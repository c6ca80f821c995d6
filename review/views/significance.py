"""A memory's score over its life, replayed from its events."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils.safestring import SafeString

from governance.models import Event, EventType, Memory
from governance.rules import decay
from review import charts

VOTES = (EventType.IMPORTANT, EventType.UNIMPORTANT)
PINS = (EventType.PINNED, EventType.UNPINNED)
_STEPS = 60
_COLOURS: dict[str, int] = {EventType.IMPORTANT: charts.GREEN, EventType.UNIMPORTANT: charts.RED}


def curve(
    memory: Memory, changes: Sequence[Event], half_life_days: float, now: datetime
) -> list[tuple[datetime, float]]:
    """From the memory's birth to a half-life from now. `changes` are votes and pins, oldest first."""
    importance, pinned = memory.importance, memory.pinned
    end = now + timedelta(days=min(half_life_days, 365))
    step = (end - min(memory.created_at, now)) / _STEPS
    points = []
    for change in [*reversed(changes), None]:  # backwards, since only the present state is stored
        start = change.at if change else min(memory.created_at, end)
        moments = [*(end - step * count for count in range(int((end - start) / step) + 1)), start]
        points += [
            (at, decay.score(importance, memory.created_at, at, half_life_days, pinned)) for at in moments
        ]
        if change:
            importance, pinned = (change.old, pinned) if change.type in VOTES else (importance, change.old)
        end = start
    return points[::-1]


def plot(memory: Memory, changes: Sequence[Event], half_life_days: float, now: datetime) -> SafeString:
    points = curve(memory, changes, half_life_days, now)
    after = dict(points)  # of two points at one moment, the later stays
    dots = [
        (each.at, after[each.at], _COLOURS.get(each.type, charts.AMBER), each.get_type_display())
        for each in changes
    ]
    today = decay.score(memory.importance, memory.created_at, now, half_life_days, memory.pinned)
    return charts.line("Score", points, [*dots, (now, today, charts.INDIGO, f"Now: {today:.2f}")])
