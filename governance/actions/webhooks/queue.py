"""Each webhook's queue: filled from the ledger, so that only what is committed is ever sent.

This is bookkeeping, which takes no tenant's lock and is no event. Whoever changes a queue locks its
webhook's row first.
"""

import logging
from datetime import datetime, timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from governance import clock
from governance.actions.webhooks import backoff
from governance.actions.webhooks.send import Undelivered
from governance.models import Webhook, WebhookMessage
from governance.queries import webhooks
from governance.storage import transactions

logger = logging.getLogger(__name__)
LEASE = timedelta(minutes=1)  # after which another worker takes over from one that died
_EVENTS_AT_A_TIME = 2000  # so that one backlog keeps no other webhook waiting


def fill() -> None:
    behind = Webhook.objects.annotate(ledger_size=F("tenant__head__size")).filter(
        disabled=False, queued_seq__lt=F("ledger_size")
    )
    for webhook in behind:
        through, now = min(webhook.ledger_size, webhook.queued_seq + _EVENTS_AT_A_TIME), clock.now()
        messages = [
            WebhookMessage(webhook=webhook, event=event, topic=topic, queued_at=now)
            for event, topic in webhooks.news(webhook, through)
        ]
        with transactions.writing():
            # No row matches if another worker came first.
            if Webhook.objects.filter(id=webhook.id, queued_seq=webhook.queued_seq).update(
                queued_seq=through
            ):
                WebhookMessage.objects.bulk_create(messages)


def ready() -> list[int]:
    """The webhooks that can be sent something now."""
    now = clock.now()
    with_news = _free(now).filter(Exists(_due(now).filter(webhook=OuterRef("id"))))
    return list(with_news.values_list("id", flat=True))


def take(webhook_id: int) -> WebhookMessage | None:
    """The oldest message that is due. Its webhook is leased, so that a receiver gets one at a time."""
    with transactions.writing():
        now = clock.now()
        webhook = _free(now).select_for_update().filter(id=webhook_id).first()
        message = _due(now).filter(webhook=webhook_id).select_related("event").order_by("id").first()
        if webhook is None or message is None:
            return None
        webhook.leased_until = now + LEASE
        webhook.save(update_fields=["leased_until"])
    message.webhook = webhook
    return message


def settle(message: WebhookMessage, error: Undelivered | None) -> None:
    """A crash before this commit sends the message again, under the same id."""
    with transactions.writing():
        webhook = Webhook.objects.select_for_update().filter(id=message.webhook_id).first()
        if webhook is None or webhook.leased_until != message.webhook.leased_until:
            return  # it was removed, or another worker has taken over
        stored = webhook.messages.filter(id=message.id)
        if error:
            _put_back(webhook, stored.get(), error)  # read again: an admin may have given it a fresh start
        else:
            stored.delete()
            webhook.failures, webhook.last_error, webhook.paused_until = 0, "", None
            webhook.delivered_at = clock.now()
        webhook.leased_until = None
        webhook.save()


def _put_back(webhook: Webhook, message: WebhookMessage, error: Undelivered) -> None:
    now = clock.now()
    webhook.failures += 1
    message.attempts += 1
    webhook.last_error = message.last_error = str(error)
    wait = backoff.of_message(message.attempts)
    message.failed, message.retry_at = wait is None, None if wait is None else now + wait
    message.save()
    given_up = int(message.failed)
    if pause := backoff.of_receiver(webhook.failures, overloaded=error.overloaded, asked=error.retry_after):
        webhook.paused_until = now + pause
        too_old = webhook.messages.filter(failed=False, queued_at__lte=now - backoff.LONGEST_WAIT)
        given_up += too_old.update(failed=True, retry_at=None, last_error=str(error))
    if given_up:
        logger.warning("webhook %s: gave up on %d of its messages", webhook.uid, given_up)


def _free(now: datetime) -> QuerySet[Webhook]:
    return Webhook.objects.filter(_over("paused_until", now), _over("leased_until", now), disabled=False)


def _due(now: datetime) -> QuerySet[WebhookMessage]:
    return WebhookMessage.objects.filter(_over("retry_at", now), failed=False)


def _over(moment: str, now: datetime) -> Q:
    return Q((moment, None)) | Q((f"{moment}__lte", now))
