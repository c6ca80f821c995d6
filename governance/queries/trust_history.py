"""A source's trust over time: the decisions that moved it, and its fading between them."""

from dataclasses import dataclass
from datetime import datetime

from governance import clock
from governance.models import Source, TrustEntry
from governance.queries.actors import STAFF, Actor
from governance.rules.trust import Standing

DECISIONS_SHOWN = 100
_SAMPLES = 40  # across the whole curve, to draw the fading


@dataclass(frozen=True)
class Step:
    at: datetime
    before: float
    after: float
    wins: int
    losses: int
    review: str | None  # its id; none for a record that an import brought


def of(source: Source, *, actor: Actor) -> tuple[list[Step], list[tuple[datetime, float]]]:
    """The latest decisions, oldest first, and the curve through them up to now."""
    actor.require(STAFF, "read a source's history")
    now = clock.now()
    latest = TrustEntry.objects.filter(source=source).select_related("review").order_by("-id")
    entries = list(latest[: DECISIONS_SHOWN + 1])[::-1]
    standing = entries.pop(0).standing if len(entries) > DECISIONS_SHOWN else Standing()
    moment = standing.decided_at or min(source.created_at, now)
    stride = (now - moment) / _SAMPLES
    steps, curve = [], []

    def fade(until: datetime) -> None:
        nonlocal moment
        while stride and moment < until:
            curve.append((moment, standing.trust(moment)))
            moment += stride
        moment = until
        curve.append((until, standing.trust(until)))

    for entry in entries:
        fade(entry.decided_at or now)
        before, standing = standing.trust(moment), entry.standing
        review = entry.review.uid if entry.review else None
        steps.append(Step(moment, before, standing.trust(moment), entry.wins, entry.losses, review))
    fade(now)
    return steps, curve
