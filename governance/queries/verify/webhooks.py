"""Webhooks and their queues, against the ledger."""

from dataclasses import dataclass, field

from governance.models import Event, Webhook
from governance.proofs.sealing import DoesNotOpen
from governance.queries import paging, webhooks
from governance.queries.verify.audit import Audit
from governance.storage import addresses


@dataclass
class Replay:
    topics: dict[str, list[str]] = field(default_factory=dict)  # by webhook
    added_at: dict[str, int] = field(default_factory=dict)
    labels: dict[str, int | None] = field(default_factory=dict)
    disabled: set[str] = field(default_factory=set)

    def take(self, event: Event) -> None:
        uid = event.data["webhook"]
        if event.new == "added":
            self.topics[uid], self.added_at[uid] = event.data["topics"], event.seq
            self.labels[uid] = event.note_id
        elif event.new == "removed":
            self.topics.pop(uid, None)
        if event.new == "disabled":
            self.disabled.add(uid)
        elif event.new in ("added", "retried"):
            self.disabled.discard(uid)


def check(audit: Audit, replay: Replay) -> None:
    stored = {each.uid: each for each in Webhook.objects.filter(tenant=audit.tenant)}
    if missing := replay.topics.keys() - stored:
        audit.fail(f"webhook {min(missing)}", "it is missing")
    for uid, webhook in stored.items():
        if cause := _fault_of(webhook, replay, audit.head.size) or _fault_of_queue(webhook, replay):
            audit.fail(f"webhook {uid}", cause)


def _fault_of(webhook: Webhook, replay: Replay, ledger_size: int) -> str | None:
    if webhook.uid not in replay.topics:
        return "no event accounts for it"
    if webhook.topics != replay.topics[webhook.uid]:
        return "it differs from the ledger in its topics"
    if webhook.label_note_id != replay.labels[webhook.uid]:
        return "it differs from the ledger in its label"
    if webhook.disabled != (webhook.uid in replay.disabled):
        return f"it was {'disabled' if webhook.disabled else 'enabled'} without an event"
    if not replay.added_at[webhook.uid] <= webhook.queued_seq <= ledger_size:
        return "its place in the ledger is one that it cannot have reached"
    try:
        addresses.of(webhook)
    except DoesNotOpen:
        return "its address does not open"
    return None


def _fault_of_queue(webhook: Webhook, replay: Replay) -> str | None:
    for chunk in paging.chunks(webhook.messages.select_related("event")):
        for message in chunk:
            event = message.event
            if (
                event.tenant_id != webhook.tenant_id
                or not replay.added_at[webhook.uid] < event.seq <= webhook.queued_seq
                or message.topic not in webhooks.topics_of(event, webhook)
            ):
                return "no event accounts for a message in its queue"
    return None
