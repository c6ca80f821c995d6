"""How far a source is believed, from what people decided about its writes."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

NEUTRAL = 0.5
PRIOR_DECISIONS = 4
HALF_LIFE = timedelta(days=30)
ESTABLISHED = 0.75  # a newcomer may not contest a holder this trusted


@dataclass(frozen=True)
class Standing:
    """Wins and losses as they weighed at the last decision."""

    wins: float = 0
    losses: float = 0
    decided_at: datetime | None = None

    def trust(self, now: datetime) -> float:
        earned = (self.wins + PRIOR_DECISIONS * NEUTRAL) / (self.wins + self.losses + PRIOR_DECISIONS)
        return NEUTRAL + (earned - NEUTRAL) * self._remaining(now)

    def after(self, wins: int, losses: int, now: datetime) -> "Standing":
        # Shrink the old record until it alone gives today's faded trust, so that one new
        # decision cannot bring an old score back.
        remaining, decisions = self._remaining(now), self.wins + self.losses
        weight = PRIOR_DECISIONS * remaining / (PRIOR_DECISIONS + decisions * (1 - remaining))
        return Standing(self.wins * weight + wins, self.losses * weight + losses, now)

    def _remaining(self, now: datetime) -> float:
        idle = now - (self.decided_at or now)
        return float(0.5 ** max(idle / HALF_LIFE, 0))


def outcomes(choice: str, writer: int, rival_sources: Collection[int]) -> dict[int, bool]:
    """For each source that a decision moves: True for a win, False for a loss."""
    others = sorted(set(rival_sources) - {writer})
    if not rival_sources:
        return {writer: False} if choice in ("old", "neither") else {}
    if not others or choice in ("both", "edit"):
        return {}
    return {writer: choice == "new"} | dict.fromkeys(others, choice == "old")


def exceeds(trust: float, other: float, gap: float) -> bool:
    """Compared as shown, to three decimals, so that a few seconds of fading decide nothing."""
    return round(round(trust, 3) - round(other, 3), 3) > gap
