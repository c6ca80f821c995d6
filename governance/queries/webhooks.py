"""A tenant's webhooks, and what the ledger has to tell them."""

from dataclasses import dataclass
from datetime import datetime

import httpx
from django.db.models import Count, Q

from governance import clock
from governance.errors import NotFound
from governance.models import Event, EventType, Note, Status, Webhook, WebhookMessage
from governance.models.review import TRIPWIRES
from governance.proofs.sealing import DoesNotOpen
from governance.queries import paging, unseal
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.paging import Page
from governance.storage import addresses, ledger

TOPICS = {
    "review.opened": "A write is held, or a decision is undone",
    "review.overdue": "A review has passed its deadline",
    "review.decided": "A person has decided a review",
    "rule.stopped": "Spot checks have proved a rule wrong, and it has stopped",
    "queue.behind": "The queue has fallen behind",
    "tripwire.hit": "A tripwire has held a write",
    "erasure.requested": "Someone has asked for an erasure",
    "erasure.due_soon": "An erasure request falls due within a week",
    "erasure.overdue": "An erasure request has passed its due date",
    "erasure.certified": "An erasure is done and its certificate signed",
}
_TOPIC_OF_TYPE: dict[str, str] = {
    EventType.REVIEW_OVERDUE: "review.overdue",
    EventType.REVIEW_DECIDED: "review.decided",
    EventType.RULE_STOPPED: "rule.stopped",
    EventType.QUEUE_FELL_BEHIND: "queue.behind",
    EventType.ERASURE_REQUESTED: "erasure.requested",
    EventType.ERASURE_DUE_SOON: "erasure.due_soon",
    EventType.ERASURE_OVERDUE: "erasure.overdue",
    EventType.ERASURE_CERTIFIED: "erasure.certified",
}


@dataclass(frozen=True)
class Endpoint:
    """A webhook as people may see it: without its secret, or the rest of a URL that may hold another."""

    uid: str
    label: str
    origin: str
    damaged: bool  # its address does not open, so it can only be removed
    topics: list[str]
    created_at: datetime
    delivered_at: datetime | None
    disabled: bool
    failures: int
    last_error: str
    paused_until: datetime | None
    waiting: int  # messages
    failed: int

    @classmethod
    def of(cls, webhook: Webhook, waiting: int = 0, failed: int = 0) -> "Endpoint":
        origin, pause = _origin(webhook), webhook.paused_until
        return cls(
            webhook.uid,
            webhook.label_note.content.text if webhook.label_note else "",
            origin or "(unreadable address)",
            origin is None,
            webhook.topics or list(TOPICS),
            webhook.created_at,
            webhook.delivered_at,
            webhook.disabled,
            webhook.failures,
            webhook.last_error,
            pause if pause and pause > clock.now() else None,
            waiting,
            failed,
        )


def _origin(webhook: Webhook) -> str | None:
    try:
        url = httpx.URL(addresses.of(webhook).url)
    except DoesNotOpen:
        return None
    return f"{url.scheme}://{url.netloc.decode()}"


def listed(*, actor: Actor) -> list[Endpoint]:
    actor.require(OVERSEERS, "list webhooks")
    counted = Webhook.objects.filter(tenant=actor.tenant).annotate(
        waiting=Count("messages", filter=Q(messages__failed=False)),
        failed=Count("messages", filter=Q(messages__failed=True)),
    )
    found = list(counted.order_by("id"))
    unseal.rows(unseal.attach(found, "label_note", Note))
    return [Endpoint.of(each, each.waiting, each.failed) for each in found]


def find(uid: str, *, actor: Actor, lock: bool = False) -> Webhook:
    rows = Webhook.objects.filter(tenant=actor.tenant, uid=uid)
    webhook = (rows.select_for_update() if lock else rows).first()
    if webhook is None or actor.role not in OVERSEERS:
        raise NotFound("There is no such webhook.")
    return webhook


def endpoint(uid: str, *, actor: Actor) -> Endpoint:
    webhook = find(uid, actor=actor)
    unseal.rows(unseal.attach([webhook], "label_note", Note))
    by_failed = dict(webhook.messages.values_list("failed").annotate(Count("id")))
    return Endpoint.of(webhook, by_failed.get(False, 0), by_failed.get(True, 0))


def undelivered(
    uid: str, *, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None
) -> Page[WebhookMessage]:
    """Oldest first: those that wait, and those given up."""
    return paging.by_id(find(uid, actor=actor).messages.select_related("event"), limit, cursor)


def news(webhook: Webhook, through_seq: int) -> list[tuple[Event, str]]:
    """What the webhook wants of the events that are not yet queued for it, once for each topic."""
    events = Event.objects.filter(
        Q(type__in=_TOPIC_OF_TYPE) | Q(new_status=Status.PENDING, review__isnull=False),
        id__gt=ledger.event_id(webhook.tenant_id, webhook.queued_seq),
        id__lte=ledger.event_id(webhook.tenant_id, through_seq),
    )
    return [(event, topic) for event in events.order_by("id") for topic in topics_of(event, webhook)]


def topics_of(event: Event, webhook: Webhook) -> list[str]:
    return [topic for topic in _topics(event) if topic in (webhook.topics or TOPICS)]


def _topics(event: Event) -> list[str]:
    if event.type in _TOPIC_OF_TYPE:
        return [_TOPIC_OF_TYPE[event.type]]
    if event.new_status != Status.PENDING or event.review_id is None:
        return []
    tripped = any(code in TRIPWIRES for code in event.data.get("codes", ()))
    return ["review.opened", "tripwire.hit"] if tripped else ["review.opened"]
