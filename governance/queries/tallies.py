"""Counts over time, from the hourly tallies. Their cost follows the period, not the size of the store."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from django.db.models import QuerySet, Sum

from governance import clock
from governance.models import Tally
from governance.queries.actors import STAFF, Actor

_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Period:
    """The last day by the hour, or the last days by the reader's calendar."""

    starts: list[datetime]
    hourly: bool

    @classmethod
    def last(cls, days: int, zone: tzinfo = UTC) -> "Period":
        now = clock.now()
        if days == 1:
            return cls([(_hour_of(now) - back * _HOUR).astimezone(zone) for back in range(23, -1, -1)], True)
        today = now.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
        # Tallies are kept by UTC hours, so where a zone is off by half an hour its days start at the next.
        midnights = [today - timedelta(days=back) for back in range(days - 1, -1, -1)]
        return cls([_hour_of(each + timedelta(minutes=59)).astimezone(zone) for each in midnights], False)

    @property
    def since(self) -> datetime:
        return self.starts[0]


def _hour_of(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)


def within(
    period: Period, names: Collection[str], *, actor: Actor, source: str | None = None
) -> QuerySet[Tally]:
    actor.require(STAFF, "read the tenant's figures")
    rows = Tally.objects.filter(tenant=actor.tenant, hour__gte=period.since, name__in=names)
    return rows.filter(source=source) if source else rows


def over_time(
    period: Period, names: Collection[str], *, actor: Actor, source: str | None = None
) -> dict[str, list[int]]:
    """For each name, a count for each of the period's steps."""
    counts = {name: [0] * len(period.starts) for name in names}
    rows = within(period, names, actor=actor, source=source).values_list("hour", "name")
    step = 0
    for hour, name, count in rows.annotate(Sum("count")).order_by("hour"):
        while step + 1 < len(period.starts) and period.starts[step + 1] <= hour:
            step += 1
        counts[name][step] += count
    return counts


def by_status(*, actor: Actor) -> dict[str, int]:
    """How many memories have each status now."""
    actor.require(STAFF, "read the tenant's figures")
    rows = (
        Tally.objects.filter(tenant=actor.tenant, hour=Tally.TOTAL).values_list("name").annotate(Sum("count"))
    )
    return {name.removeprefix("status:"): count for name, count in rows}
