"""How far the reviewers are behind."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Sum

from governance import clock
from governance.models import Event, EventType, Review, ReviewStatus, TrustLedger
from governance.queries.actors import STAFF, Actor

_CAUGHT_UP = 0.8  # of each limit, so that a queue that hovers at one raises a single alarm


@dataclass(frozen=True)
class Lag:
    open_reviews: int
    oldest: timedelta
    is_behind: bool
    is_news: bool  # the ledger says otherwise


def of(*, actor: Actor) -> Lag:
    """For the whole tenant, in a time that does not grow with the queue."""
    actor.require(STAFF, "see the queue")
    tenant, settings = actor.tenant, actor.policy.settings
    count = TrustLedger.objects.filter(tenant=tenant).aggregate(n=Sum("open_reviews"))["n"] or 0
    waiting = Review.objects.filter(tenant=tenant, status=ReviewStatus.OPEN).order_by("id")
    since = waiting.values_list("opened_at", flat=True).first()
    oldest = max(clock.now() - since, timedelta()) if since else timedelta()
    told = _latest(EventType.QUEUE_FELL_BEHIND, actor) > _latest(EventType.QUEUE_CAUGHT_UP, actor)
    measures = (
        (count, settings.queue_behind_reviews),
        (oldest / timedelta(hours=1), settings.queue_behind_hours),
    )
    behind = any(limit and value > limit * (_CAUGHT_UP if told else 1) for value, limit in measures)
    return Lag(count, oldest, behind, behind != told)


def _latest(kind: str, actor: Actor) -> int:
    events = Event.objects.filter(tenant=actor.tenant, type=kind).order_by("-id")
    return events.values_list("id", flat=True).first() or 0
