"""Serving tools over stdio, with one token, or over streamable HTTP, with each caller's own."""

import socket
from collections.abc import Sequence

import anyio
import httpx
import uvicorn
from mcp.server.stdio import stdio_server
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from governance import limits
from governance.clients import Client, Misconfigured
from governance.clients.mcp import server
from governance.clients.mcp.tool import Tool

# Together well under the minute after which hosts give up on a call.
_TIMEOUT, _MAX_RETRY_WAIT = 30, 10


def serve_stdio(tools: Sequence[type[Tool]], url: str) -> None:
    async def serve(client: Client) -> None:
        built = server.build(tools, lambda _: client)
        async with stdio_server() as (incoming, outgoing):
            await built.run(incoming, outgoing, built.create_initialization_options())

    with Client(url, timeout=_TIMEOUT, max_retry_wait=_MAX_RETRY_WAIT) as client:
        anyio.run(serve, client)


def serve_http(tools: Sequence[type[Tool]], url: str, host: str, port: int) -> None:
    """It keeps no sessions and never uses MEMDOCKET_TOKEN, so no caller can act with another's token."""
    _require_free(host, port)
    with httpx.Client(timeout=_TIMEOUT) as pool:

        def client_for(context: server.Context) -> Client:
            assert context.request is not None
            return Client(url, _bearer(context.request.headers), max_retry_wait=_MAX_RETRY_WAIT, http=pool)

        app = server.build(tools, client_for).streamable_http_app(
            host=host, stateless_http=True, json_response=True, max_request_body_size=limits.REQUEST
        )
        uvicorn.run(_requiring_token(app), host=host, port=port, access_log=False)


def _require_free(host: str, port: int) -> None:
    """Uvicorn would bury the cause among its start-up messages."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise Misconfigured(f"Cannot listen on {host}:{port}: {error.strerror}") from None


def _bearer(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _requiring_token(app: ASGIApp) -> ASGIApp:
    """Only that there is one. Whether it is good is for the API to say, on every call."""
    refusal = JSONResponse(
        {"code": "unauthenticated", "detail": "Send your Memdocket token as `Authorization: Bearer TOKEN`."},
        status_code=401,
        headers={"www-authenticate": "Bearer"},
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        lacks_token = scope["type"] == "http" and not _bearer(Headers(scope=scope))
        await (refusal if lacks_token else app)(scope, receive, send)

    return guarded
