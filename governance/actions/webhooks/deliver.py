"""Sending webhooks: from the ledger, in order and at least once.

A webhook's row is a cursor into the ledger, so only what is committed is ever sent. Moving the cursor
is bookkeeping: it takes no tenant's lock and is no event.
"""

import json
import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import F

from governance import clock
from governance.actions.webhooks import send
from governance.models import Event, Webhook
from governance.proofs.sealing import sha256
from governance.queries import webhooks
from governance.storage import addresses, transactions

PAYLOAD_VERSION = 1
LEASE = timedelta(minutes=1)  # after which another worker takes over from one that died
FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=5), timedelta(hours=1)
_TURN_SECONDS = 2.0  # so that one backlog keeps neither other webhooks nor the worker waiting
_EVENTS_PER_TURN = 2000
_DETAILS = ("erasure", "certificate", "codes", "choice")


def deliver_due() -> int:
    """Give a turn to each webhook that is behind its ledger. Returns the number of events delivered."""
    due = Webhook.objects.annotate(ledger_size=F("tenant__head__size")).filter(
        next_attempt_at__lte=clock.now(), delivered_seq__lt=F("ledger_size")
    )
    return sum(_take_turn(each, each.ledger_size) for each in due.order_by("next_attempt_at"))


def _take_turn(webhook: Webhook, ledger_size: int) -> int:
    through = min(ledger_size, webhook.delivered_seq + _EVENTS_PER_TURN)
    news = webhooks.news(webhook, through)
    if not news:
        _advance(webhook, delivered_seq=through)
        return 0
    if not _advance(webhook, next_attempt_at=clock.now() + LEASE):
        return 0
    address, delivered = addresses.of(webhook), 0
    with send.client() as http:
        turn_ends = time.monotonic() + _TURN_SECONDS
        for event, topics in news:
            try:
                for topic in topics:
                    send.send(http, address, _message_id(webhook, event, topic), _payload(event, topic))
            except send.Undelivered as error:
                _back_off(webhook, str(error))
                return delivered
            delivered += 1
            # A crash before this commit sends the event again, under the same id.
            if not _advance(webhook, delivered_seq=event.seq, failures=0, last_error=""):
                return delivered
            if time.monotonic() > turn_ends:
                through = event.seq
                break
    _advance(webhook, delivered_seq=through, next_attempt_at=clock.now())
    return delivered


def _advance(webhook: Webhook, **values: Any) -> bool:
    """Compare and set. False if another worker has moved the row since it was read, or it was removed."""
    unchanged = Webhook.objects.filter(
        id=webhook.id, delivered_seq=webhook.delivered_seq, next_attempt_at=webhook.next_attempt_at
    )
    with transactions.writing():
        updated = unchanged.update(**values)
    vars(webhook).update(values)
    return bool(updated)


def _back_off(webhook: Webhook, error: str) -> None:
    wait = min(FIRST_RETRY * 2 ** min(webhook.failures, 20), LONGEST_RETRY)
    _advance(webhook, failures=webhook.failures + 1, last_error=error, next_attempt_at=clock.now() + wait)


def _message_id(webhook: Webhook, event: Event, topic: str) -> str:
    """From the leaf, not its number, which comes round again after a restore."""
    return "msg_" + sha256(f"{webhook.uid} {topic} ".encode() + bytes(event.leaf)).hex()[:32]


def _payload(event: Event, topic: str) -> bytes:
    entry = event.entry
    page = "/erasures/" if topic.startswith("erasure.") else f"/reviews/{entry['review']}/"
    data = {
        "version": PAYLOAD_VERSION,
        **{name: entry[name] for name in ("tenant", "seq", "source", "review", "memory") if name in entry},
        **{name: event.data[name] for name in _DETAILS if name in event.data},
        "url": settings.PUBLIC_URL.rstrip("/") + page,
    }
    return json.dumps({"type": topic, "timestamp": entry["at"], "data": data}).encode()
