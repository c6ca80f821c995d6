"""Serving tools over stdio, with one token, or over streamable HTTP, with each caller's own."""

import socket
from collections.abc import Callable

import anyio
import httpx
import uvicorn
from anyio import to_thread
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import ApiError, Client, Misconfigured, Unreachable
from . import server

# Together well under the minute after which hosts give up on a call.
_TIMEOUT, _MAX_RETRY_WAIT = 30, 10
_LARGEST_REQUEST = 16 * 2**20  # as the API's
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def serve_stdio(offer: server.Offer, url: str) -> None:
    async def serve(client: Client) -> None:
        built = server.build(offer, lambda _: client)
        async with stdio_server() as (incoming, outgoing):
            await built.run(incoming, outgoing, built.create_initialization_options())

    with Client(url, timeout=_TIMEOUT, max_retry_wait=_MAX_RETRY_WAIT) as client:
        anyio.run(serve, client)


def serve_http(offer: server.Offer, url: str, host: str, port: int, public: httpx.URL | None) -> None:
    """It keeps no sessions and never uses MEMDOCKET_TOKEN, so no caller can act with another's token."""
    _require_free(host, port)
    with httpx.Client(timeout=_TIMEOUT) as pool:

        def client_of(headers: Headers, patience: float = 0) -> Client:
            return Client(url, _bearer(headers), max_retry_wait=patience, http=pool)

        def client_for(context: server.Context) -> Client:
            assert context.request is not None
            return client_of(context.request.headers, _MAX_RETRY_WAIT)

        allowed = _allowed(host, public)
        app = server.build(offer, client_for).streamable_http_app(
            transport_security=allowed,
            stateless_http=True,
            json_response=True,
            max_request_body_size=_LARGEST_REQUEST,
        )
        uvicorn.run(_guarded(app, allowed, client_of), host=host, port=port, access_log=False)


def _require_free(host: str, port: int) -> None:
    """Uvicorn would bury the cause among its start-up messages."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise Misconfigured(f"Cannot listen on {host}:{port}: {error.strerror}") from None


def _bearer(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _allowed(host: str, public: httpx.URL | None) -> TransportSecuritySettings:
    """Against DNS rebinding. A server on another address cannot know its names, unless it is told one."""
    hosts = [form for name in _LOOPBACK for form in (name, f"{name}:*")]
    origins = [f"http://{each}" for each in hosts]
    if public:
        hosts += [public.netloc.decode(), f"{public.netloc.decode()}:*"]
        origins.append(f"{public.scheme}://{public.netloc.decode()}")
    knows_its_names = bool(public) or host in _LOOPBACK or f"[{host}]" in _LOOPBACK
    return TransportSecuritySettings(
        allowed_hosts=hosts, allowed_origins=origins, validate_host=knows_its_names
    )


def _guarded(
    app: ASGIApp, allowed: TransportSecuritySettings, client_of: Callable[[Headers], Client]
) -> ASGIApp:
    """The Origin is checked first, so that a foreign page cannot try tokens."""
    security = TransportSecurityMiddleware(allowed)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            request = Request(scope)
            refusal = await security.validate_request(request)
            refusal = refusal or await to_thread.run_sync(_token_refusal, request.headers, client_of)
        await (refusal or app)(scope, receive, send)

    return guarded


def _token_refusal(headers: Headers, client_of: Callable[[Headers], Client]) -> Response | None:
    try:
        client_of(headers).me()
    except Misconfigured:
        return _unauthenticated("Send your Memdocket token as `Authorization: Bearer TOKEN`.", "Bearer")
    except ApiError as error:
        if error.status == 401:
            return _unauthenticated(str(error), 'Bearer error="invalid_token"')
        # Otherwise the API knows the token, or is in trouble: a tool's own call will tell the model why.
    except Unreachable as error:
        return JSONResponse({"code": error.code, "detail": str(error)}, 503)
    return None


def _unauthenticated(detail: str, challenge: str) -> Response:
    return JSONResponse({"code": "unauthenticated", "detail": detail}, 401, {"www-authenticate": challenge})
