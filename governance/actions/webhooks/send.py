"""One webhook message on its way: signed as Standard Webhooks specifies, and bounded in place and time."""

import base64
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx

from governance.actions.webhooks import allowed_destinations, payload
from governance.models import WebhookMessage
from governance.proofs.sealing import Hasher
from governance.storage import addresses

TIMEOUT_SECONDS = 20.0  # the specification advises 15 to 30
_OVERLOADED = (429, 502, 503, 504)
_NO_CONNECTION = "Could not connect. Check the address and its TLS certificate."


class Undelivered(Exception):
    """Its message is stored and shown, so it holds neither the URL nor anything that the receiver said."""

    def __init__(self, cause: str, status: int | None = None, retry_after: timedelta | None = None) -> None:
        super().__init__(cause)
        self.gone = status == httpx.codes.GONE
        self.overloaded = status is None or status in _OVERLOADED  # or out of reach
        self.retry_after = retry_after


def send(message: WebhookMessage) -> None:
    address, body = addresses.of(message.webhook), payload.of(message.event, message.topic)
    timestamp = str(int(time.time()))  # the receiver compares it with its own clock
    key = base64.b64decode(address.secret.removeprefix("whsec_"))
    signature = Hasher(key).digest(f"{message.public_id}.{timestamp}.".encode() + body)
    headers = {
        "content-type": "application/json",
        "user-agent": "Memdocket",
        "webhook-id": message.public_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    answer = _post(address.url, headers, body)
    if not answer.is_success:
        advice = " Redirects are not followed." if answer.is_redirect else ""
        asked = _retry_after(answer.headers.get("retry-after", ""))
        raise Undelivered(f"Answered {answer.status_code}.{advice}", answer.status_code, asked)


def _post(url: str, headers: dict[str, str], body: bytes) -> httpx.Response:
    """A client of its own: `_watching` sees only new connections, and no cookie may pass between tenants."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    try:
        # Streamed, so that the answer's body, of whatever size, is never read.
        with (
            httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=False, verify=_authorities()) as http,
            _watching(deadline) as trace,
            http.stream("POST", url, content=body, headers=headers, extensions={"trace": trace}) as answer,
        ):
            return answer
    except allowed_destinations.Closed as error:
        raise Undelivered(str(error)) from None
    except OSError:  # the name does not resolve, or the connection is gone already
        raise Undelivered(_NO_CONNECTION) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        if time.monotonic() >= deadline:
            raise Undelivered(f"No answer within {TIMEOUT_SECONDS:g} seconds.") from None
        if isinstance(error, httpx.ConnectError):
            raise Undelivered(_NO_CONNECTION) from None
        raise Undelivered(f"The exchange failed ({type(error).__name__}).") from None


@cache  # reading them costs more than sending a message
def _authorities() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _retry_after(written: str) -> timedelta | None:
    """Seconds, or a date (RFC 9110, section 10.2.3). Anything else counts as not said."""
    try:
        if written.isdecimal():
            return timedelta(seconds=int(written))
        moment = parsedate_to_datetime(written)
        return moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)
    except (ValueError, OverflowError):
        return None


@contextmanager
def _watching(deadline: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """A trace hook that checks where the connection goes, and ends it at the deadline.

    httpx's own time-out starts anew with each byte.
    """

    def hang_up(connection: socket.socket) -> None:
        with suppress(OSError):  # the receiver may have hung up first
            connection.shutdown(socket.SHUT_RDWR)

    def trace(step: str, details: dict[str, Any]) -> None:
        if step.endswith(".connect_tcp.started"):
            allowed_destinations.require_open_host(details["host"], details["port"])
        elif step.endswith(".connect_tcp.complete"):
            stream = details["return_value"]
            stack.callback(stream.close)
            # A copy, since TLS takes the original over.
            connection = stack.enter_context(stream.get_extra_info("socket").dup())
            allowed_destinations.require_open(connection.getpeername()[0])  # the name may have moved since
            timer = threading.Timer(deadline - time.monotonic(), hang_up, [connection])
            timer.start()
            stack.callback(timer.join)
            stack.callback(timer.cancel)

    with ExitStack() as stack:
        yield trace
