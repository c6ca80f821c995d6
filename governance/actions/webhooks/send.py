"""One webhook message on its way: signed as Standard Webhooks specifies, and bounded in place and time."""

import base64
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import httpx

from governance.actions.webhooks import allowed_destinations
from governance.proofs.sealing import Hasher
from governance.storage import addresses

TIMEOUT_SECONDS = 5.0
_NO_CONNECTION = "Could not connect. Check the address and its TLS certificate."


class Undelivered(Exception):
    """Its message is stored and shown, so it holds neither the URL nor anything that the receiver said."""


def client() -> httpx.Client:
    unpooled = httpx.Limits(max_keepalive_connections=0)  # `_watching` sees only new connections
    return httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=False, limits=unpooled)


def send(http: httpx.Client, address: addresses.Address, message_id: str, body: bytes) -> None:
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
            _watching(deadline) as trace,
            http.stream(
                "POST", address.url, content=body, headers=headers, extensions={"trace": trace}
            ) as response,
        ):
            status = response.status_code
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
    if httpx.codes.is_redirect(status):
        raise Undelivered(f"Answered {status}. Redirects are not followed.")
    if not httpx.codes.is_success(status):
        raise Undelivered(f"Answered {status}.")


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
