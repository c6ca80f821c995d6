"""The state of a tenant at a glance: its queue, its decisions and what became of writes."""

import statistics
from dataclasses import dataclass
from datetime import datetime, timedelta

from governance.models import EventType, Review, ReviewStatus, Status
from governance.queries import tallies
from governance.queries.actors import Actor
from governance.queries.tallies import Period

OUTCOMES = (EventType.ADMITTED, EventType.QUARANTINED, EventType.OUTRANKED, EventType.REFUSED)
DECISIONS_TIMED = 500


@dataclass(frozen=True)
class Overview:
    statuses: dict[str, int]
    oldest_open: Review | None
    decisions: int  # made in the period, undone ones too, as the audit log lists them
    undone: int
    time_to_decide: timedelta | None  # the median of the period's latest decisions
    outcomes: dict[str, list[int]]

    @property
    def open_reviews(self) -> int:
        return self.statuses.get(Status.PENDING, 0)


def of(period: Period, *, actor: Actor) -> Overview:
    names = (*OUTCOMES, EventType.REVIEW_DECIDED, EventType.REVIEW_UNDONE)
    counts = tallies.over_time(period, names, actor=actor)
    waiting = Review.objects.filter(tenant=actor.tenant, status=ReviewStatus.OPEN)
    return Overview(
        statuses=tallies.by_status(actor=actor),
        oldest_open=waiting.order_by("id").first(),
        decisions=sum(counts[EventType.REVIEW_DECIDED]),
        undone=sum(counts[EventType.REVIEW_UNDONE]),
        time_to_decide=_median_wait(period.since, actor),
        outcomes={outcome: counts[outcome] for outcome in OUTCOMES},
    )


def _median_wait(since: datetime, actor: Actor) -> timedelta | None:
    latest = Review.objects.filter(tenant=actor.tenant, decided_at__gte=since).order_by("-decided_at")
    waits = [
        (decided - opened).total_seconds()
        for opened, decided in latest.values_list("opened_at", "decided_at")[:DECISIONS_TIMED]
        if decided
    ]
    return timedelta(seconds=statistics.median(waits)) if waits else None
