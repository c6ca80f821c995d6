"""Sending what is queued: to all receivers at once, and to each one message at a time.

Each message travels on a thread of its own, so a receiver that hangs delays nobody else. Only the
calling thread uses the database, so those that hang hold no connection to it.
"""

import logging
import threading
import time
from queue import Empty, SimpleQueue

from governance.actions.webhooks import queue, send, subscribe
from governance.actions.webhooks.send import Undelivered
from governance.models import WebhookMessage
from governance.queries import actors

logger = logging.getLogger(__name__)
_LOOK_EVERY_SECONDS = 1.0


def deliver_due() -> int:
    """Until nothing is due or on its way. Returns the number of messages delivered."""
    outcomes: SimpleQueue[tuple[WebhookMessage, Undelivered | None]] = SimpleQueue()
    busy: set[int] = set()
    delivered, next_look = 0, 0.0

    def send_next(webhook_id: int) -> None:
        if webhook_id not in busy and (message := queue.take(webhook_id)):
            busy.add(webhook_id)
            # A daemon, so that a receiver cannot keep the worker from stopping.
            threading.Thread(target=lambda: outcomes.put((message, _attempt(message))), daemon=True).start()

    while True:
        if time.monotonic() >= next_look:
            queue.fill()
            for webhook_id in queue.ready():
                send_next(webhook_id)
            next_look = time.monotonic() + _LOOK_EVERY_SECONDS
        if not busy:
            return delivered
        try:
            message, error = outcomes.get(timeout=max(next_look - time.monotonic(), 0))
        except Empty:
            continue
        if error and error.gone:  # first, so that no other worker sends to it between the two
            subscribe.disable(message.webhook.uid, actor=actors.system(message.webhook.tenant))
        queue.settle(message, error)
        delivered += error is None
        busy.remove(message.webhook_id)
        send_next(message.webhook_id)


def _attempt(message: WebhookMessage) -> Undelivered | None:
    try:
        send.send(message)
    except Undelivered as error:
        return error
    except Exception as error:  # such as a damaged address, which must not stop the other webhooks
        logger.exception("webhook %s: failed", message.webhook.uid)
        return Undelivered(f"The worker could not send it ({type(error).__name__}).")
    return None
