"""A tenant's webhooks, and what the ledger has to tell them."""

from dataclasses import dataclass
from datetime import datetime

import httpx
from django.db.models import Q

from governance.errors import NotFound
from governance.models import Event, EventType, Status, Webhook
from governance.models.review import TRIPWIRES
from governance.queries.actors import OVERSEERS, Actor
from governance.storage import addresses, ledger

TOPICS = {
    "review.opened": "A write is held, or a decision is undone",
    "review.overdue": "A review has passed its deadline",
    "review.decided": "A person has decided a review",
    "tripwire.hit": "A tripwire has held a write",
    "erasure.requested": "Someone has asked for an erasure",
    "erasure.certified": "An erasure is done and its certificate signed",
}
_TOPIC_OF_TYPE: dict[str, str] = {
    EventType.REVIEW_OVERDUE: "review.overdue",
    EventType.REVIEW_DECIDED: "review.decided",
    EventType.ERASURE_REQUESTED: "erasure.requested",
    EventType.ERASURE_CERTIFIED: "erasure.certified",
}


@dataclass(frozen=True)
class Endpoint:
    """A webhook as people may see it: without its secret, or the rest of a URL that may hold another."""

    uid: str
    origin: str
    topics: list[str]
    created_at: datetime
    failures: int
    last_error: str
    next_attempt_at: datetime

    @classmethod
    def of(cls, webhook: Webhook) -> "Endpoint":
        url = httpx.URL(addresses.of(webhook).url)
        return cls(
            webhook.uid,
            f"{url.scheme}://{url.netloc.decode()}",
            webhook.topics or list(TOPICS),
            webhook.created_at,
            webhook.failures,
            webhook.last_error,
            webhook.next_attempt_at,
        )


def listed(*, actor: Actor) -> list[Endpoint]:
    actor.require(OVERSEERS, "list webhooks")
    return [Endpoint.of(each) for each in Webhook.objects.filter(tenant=actor.tenant).order_by("id")]


def find(uid: str, *, actor: Actor) -> Webhook:
    webhook = Webhook.objects.filter(tenant=actor.tenant, uid=uid).first()
    if webhook is None or actor.role not in OVERSEERS:
        raise NotFound("There is no such webhook.")
    return webhook


def news(webhook: Webhook, through_seq: int) -> list[tuple[Event, list[str]]]:
    """The events after the last one delivered that the webhook wants, each with its topics."""
    events = Event.objects.filter(
        Q(type__in=_TOPIC_OF_TYPE) | Q(new_status=Status.PENDING, review__isnull=False),
        id__gt=ledger.event_id(webhook.tenant_id, webhook.delivered_seq),
        id__lte=ledger.event_id(webhook.tenant_id, through_seq),
    ).order_by("id")
    wanted = webhook.topics or TOPICS
    return [
        (event, topics) for event in events if (topics := [each for each in _topics(event) if each in wanted])
    ]


def _topics(event: Event) -> list[str]:
    if event.type in _TOPIC_OF_TYPE:
        return [_TOPIC_OF_TYPE[event.type]]
    tripped = any(code in TRIPWIRES for code in event.data.get("codes", ()))
    return ["review.opened", "tripwire.hit"] if tripped else ["review.opened"]
