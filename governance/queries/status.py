"""Counts and signs of health, for callers and for monitoring."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Count, Q, Sum

from governance import clock
from governance.models import (
    KEYRING,
    Erasure,
    ErasureStatus,
    Installation,
    Review,
    ReviewStatus,
    Status,
    Tally,
    Webhook,
    WebhookMessage,
)
from governance.queries import access, lag, ledger
from governance.queries.actors import OVERSEERS, Actor
from governance.storage import keyring, master_keys, space


@dataclass(frozen=True)
class Metric:
    name: str
    meaning: str
    values: Mapping[str, float]  # by the label's value
    label: str = ""

    @property
    def kind(self) -> str:
        return "counter" if self.name.endswith("_total") else "gauge"


def require_storage() -> None:
    Installation.objects.get()
    space.require(DEFAULT_DB_ALIAS)
    with keyring.reachable():
        master_keys.follow()
        space.require(KEYRING)


def visible_counts(*, actor: Actor, scope: str | None) -> dict[str, Any]:
    memories = access.memories(actor, scope)
    by_status = dict.fromkeys(Status.values, 0) | dict(memories.values_list("status").annotate(Count("id")))
    for living in (Status.ACTIVE, Status.PENDING):
        lapsed = memories.filter(status=living, expires_at__lte=clock.now()).count()
        by_status[living] -= lapsed
        by_status[Status.EXPIRED] += lapsed
    return {
        "memories": by_status,
        "open_reviews": access.reviews(actor, scope).filter(status=ReviewStatus.OPEN).count(),
        "documents": access.documents(actor, scope).count(),
    }


def metrics(*, actor: Actor) -> list[Metric]:
    actor.require(OVERSEERS, "read metrics")
    tenant, now = actor.tenant, clock.now()
    tallies: dict[str, dict[str, float]] = {"": {}, "reason": {}, "status": {}}
    for name, count in Tally.objects.filter(tenant=tenant).values_list("name").annotate(Sum("count")):
        family, _, value = name.rpartition(":")
        tallies.setdefault(family, {})[value] = count
    oldest = Review.objects.filter(tenant=tenant, status=ReviewStatus.OPEN).order_by("id").first()
    size, signed = ledger.head(actor=actor).size, ledger.latest_checkpoint(actor=actor)
    erasures = Erasure.objects.filter(tenant=tenant).values_list("status").annotate(Count("id"))
    failing = Webhook.objects.filter(Q(failures__gt=0) | Q(disabled=True), tenant=tenant).count()
    undelivered = WebhookMessage.objects.filter(webhook__tenant=tenant)
    by_failed = dict(undelivered.values_list("failed").annotate(Count("id")))

    def age(moment: datetime | None) -> dict[str, float]:
        return {"": round((now - moment).total_seconds()) if moment else 0}

    return [
        Metric("events_total", "Events in the ledger.", tallies[""], "type"),
        Metric("reasons_total", "Reasons raised against writes.", tallies["reason"], "code"),
        Metric("memories", "Memories by status.", tallies["status"], "status"),
        Metric(
            "open_reviews", "Writes that wait for a person.", {"": tallies["status"].get(Status.PENDING, 0)}
        ),
        Metric(
            "oldest_review_seconds",
            "The age of the oldest open review.",
            age(oldest.opened_at if oldest else None),
        ),
        Metric("queue_behind", "1 while the queue is behind.", {"": int(lag.of(actor=actor).is_behind)}),
        Metric(
            "unsigned_events",
            "Events since the last checkpoint.",
            {"": size - (signed.size if signed else 0)},
        ),
        Metric(
            "erasures",
            "Erasures by status.",
            dict.fromkeys(ErasureStatus.values, 0) | dict(erasures),
            "status",
        ),
        Metric(
            "failing_webhooks", "Webhooks that are disabled, or whose last attempt failed.", {"": failing}
        ),
        Metric(
            "webhook_messages",
            "Undelivered messages that are still tried, or were given up.",
            {"waiting": by_failed.get(False, 0), "failed": by_failed.get(True, 0)},
            "status",
        ),
    ]
