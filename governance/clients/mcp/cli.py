"""`memdocket mcp`. It starts no Django and makes no home."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

import httpx

from .. import MemdocketError
from ..connection import server_url
from . import fireweed_tools, memory_tools, mm_tools, server, transports

TOOL_SETS = {"memory": memory_tools.TOOLS, "mm": mm_tools.TOOLS, "fireweed": fireweed_tools.TOOLS}
_PLACEHOLDER = "YOUR_TOKEN"
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # noqa: S104  (one can listen on these, but not call them)


def main(argv: Sequence[str]) -> None:
    """`argv` is what follows `mcp` on the command line."""
    options = _parse(argv)
    tools = list(TOOL_SETS[options.tools])
    if options.expose_release:
        tools.append(memory_tools.Release)
    offer = server.Offer(tools, options.scope, options.any_scope)
    try:
        with suppress(KeyboardInterrupt):
            if options.print_config:
                print(json.dumps({"mcpServers": {"memdocket": _config(options)}}, indent=2))
            elif options.http:
                transports.serve_http(offer, server_url(), options.host, options.http, options.public_url)
            else:
                transports.serve_stdio(offer, server_url())
    except MemdocketError as error:
        sys.exit(f"memdocket mcp: {error}")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        sys.exit(f"{self.prog}: {message}. See `{self.prog} --help`.")


def _public_url(given: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        if (url := httpx.URL(given)).scheme in ("http", "https") and url.host:
            return url
    raise argparse.ArgumentTypeError("must look like https://mcp.example.com")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="memdocket mcp",
        description="Serve MCP tools for the server at MEMDOCKET_URL, with MEMDOCKET_TOKEN.",
    )
    add = parser.add_argument
    add("--tools", choices=TOOL_SETS, default="memory", help="the tool set (default: memory)")
    add("--http", type=int, metavar="PORT", help="serve streamable HTTP at /mcp; callers bring their tokens")
    add("--host", default="127.0.0.1", help="the address for --http to listen on (default: 127.0.0.1)")
    add(
        "--public-url",
        type=_public_url,
        metavar="URL",
        help="where callers reach --http, such as https://mcp.example.com",
    )
    scopes = parser.add_mutually_exclusive_group()
    scopes.add_argument("--scope", help="keep every call within this scope")
    scopes.add_argument("--any-scope", action="store_true", help="let the model name a scope in each call")
    add("--print-config", action="store_true", help="print a block for Claude Code or Claude Desktop")
    add("--expose-release", action="store_true", help="offer memory_release to reviewers' and admins' tokens")
    options = parser.parse_args(argv)
    if options.http is not None and not 0 < options.http < 65536:
        parser.error("--http takes a port from 1 to 65535")
    if options.scope is not None and not options.scope.strip():  # such as an unset shell variable
        parser.error("--scope is blank")
    if options.expose_release and options.tools != "memory":
        parser.error("--expose-release belongs to --tools memory")
    return options


def _config(options: argparse.Namespace) -> dict[str, Any]:
    if not (token := os.environ.get("MEMDOCKET_TOKEN", "").strip()):
        token = _PLACEHOLDER
        print(f"Replace {token} with a token from `memdocket token create NAME`.", file=sys.stderr)
    if options.http:
        host = _LOOPBACK_OF.get(options.host, options.host)
        url = httpx.URL(scheme="http", host=host, port=options.http, path="/mcp")
        if public := options.public_url:
            url = public.copy_with(path="/mcp") if public.path == "/" else public
        return {"type": "http", "url": str(url), "headers": {"Authorization": f"Bearer {token}"}}
    # A desktop app has neither the shell's PATH nor its virtual environment, so name the interpreter.
    # -P keeps the folder in which the host starts it, some other project, off the import path.
    arguments = ["-P", "-m", __package__, "--tools", options.tools]
    arguments += [f"--scope={options.scope}"] if options.scope else []
    arguments += ["--any-scope"] if options.any_scope else []
    return {
        "command": sys.executable,
        "args": [*arguments, *(["--expose-release"] if options.expose_release else [])],
        "env": {"MEMDOCKET_URL": server_url(), "MEMDOCKET_TOKEN": token},
    }
