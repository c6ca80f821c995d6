"""Sending webhooks: from the ledger, in order, at least once, signed as Standard Webhooks specifies.

A webhook's row is a cursor into the ledger, so only what is committed is ever sent. Moving the cursor
is bookkeeping: it takes no tenant's lock and is no event.
"""

import base64
import json
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from typing import Any

import httpx
from django.conf import settings
from django.db.models import F

from governance import clock
from governance.models import Event, Webhook
from governance.proofs.sealing import Hasher, sha256
from governance.queries import webhooks
from governance.storage import addresses, transactions

PAYLOAD_VERSION = 1
TIMEOUT_SECONDS = 5.0
LEASE = timedelta(minutes=1)  # after which another worker takes over from one that died
FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=5), timedelta(hours=1)
_TURN_SECONDS = 2.0  # so that one backlog keeps neither other webhooks nor the worker waiting
_EVENTS_PER_TURN = 2000
_DETAILS = ("erasure", "certificate", "codes", "choice")


class _Undelivered(Exception):
    """Its message is stored and shown, so it holds neither the URL nor anything that the receiver said."""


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
    unpooled = httpx.Limits(max_keepalive_connections=0)  # `_hanging_up` sees only new connections
    with httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=False, limits=unpooled) as http:
        turn_ends = time.monotonic() + _TURN_SECONDS
        for event, topics in news:
            try:
                for topic in topics:
                    _send(http, address, _message_id(webhook, event, topic), _payload(event, topic))
            except _Undelivered as error:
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


def _send(http: httpx.Client, address: addresses.Address, message_id: str, body: bytes) -> None:
    timestamp = str(int(time.time()))  # the receiver compares it with its own clock
    key = base64.b64decode(address.secret.removeprefix("whsec_"))
    signature = Hasher(key).digest(f"{message_id}.{timestamp}.".encode() + body)
    headers = {
        "content-type": "application/json",
        "user-agent": "Memdocket",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    deadline = time.monotonic() + TIMEOUT_SECONDS
    try:
        # Streamed, so that the answer's body, of whatever size, is never read.
        with (
            _hanging_up(deadline) as trace,
            http.stream(
                "POST", address.url, content=body, headers=headers, extensions={"trace": trace}
            ) as response,
        ):
            status = response.status_code
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        if time.monotonic() >= deadline:
            raise _Undelivered(f"No answer within {TIMEOUT_SECONDS:g} seconds.") from None
        if isinstance(error, httpx.ConnectError):
            raise _Undelivered("Could not connect. Check the address and its TLS certificate.") from None
        raise _Undelivered(f"The exchange failed ({type(error).__name__}).") from None
    if httpx.codes.is_redirect(status):
        raise _Undelivered(f"Answered {status}. Redirects are not followed.")
    if not httpx.codes.is_success(status):
        raise _Undelivered(f"Answered {status}.")


@contextmanager
def _hanging_up(deadline: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """A trace hook that ends the exchange at the deadline: httpx's time-out starts anew with each byte."""

    def hang_up(connection: socket.socket) -> None:
        with suppress(OSError):  # the receiver may have hung up first
            connection.shutdown(socket.SHUT_RDWR)

    def trace(step: str, details: dict[str, Any]) -> None:
        if step.endswith(".connect_tcp.complete"):
            # A copy, since TLS takes the original over.
            connection = stack.enter_context(details["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(deadline - time.monotonic(), hang_up, [connection])
            timer.start()
            stack.callback(timer.join)
            stack.callback(timer.cancel)

    with ExitStack() as stack:
        yield trace
