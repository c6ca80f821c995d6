"""What an admin does about messages that did not arrive."""

from governance.actions.change import changing
from governance.models import EventType
from governance.queries import webhooks
from governance.queries.actors import ADMINS, Actor


def retry(uid: str, *, actor: Actor) -> int:
    """Give every undelivered message a fresh start, now, and enable the webhook. Returns their number."""
    actor.require(ADMINS, "send webhook messages again")
    with changing(actor=actor) as change:
        webhook = webhooks.find(uid, actor=actor, lock=True)
        count = webhook.messages.update(failed=False, attempts=0, retry_at=None, queued_at=change.now)
        if count or webhook.disabled:
            webhook.disabled, webhook.paused_until = False, None
            webhook.save()
            change.record(EventType.WEBHOOK_CHANGED, webhook=uid, new="retried", messages=count)
    return count


def discard(uid: str, *, actor: Actor) -> int:
    """Drop the messages that were given up. Returns their number."""
    actor.require(ADMINS, "discard webhook messages")
    with changing(actor=actor) as change:
        count, _ = webhooks.find(uid, actor=actor, lock=True).messages.filter(failed=True).delete()
        if count:
            change.record(EventType.WEBHOOK_CHANGED, webhook=uid, new="discarded", messages=count)
    return count
