"""The SDK's own client, talking to `memdocket mcp` in a process of its own."""

import os
import re
import subprocess
from contextlib import ExitStack, asynccontextmanager, contextmanager

import httpx2
import mcp
import pytest
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client

from tests.support import installation
from tests.support.ports import free_port

COMMAND = [str(installation.COMMAND), "mcp"]


class Session:
    """A blocking face for the SDK's client. It notes which tools have answered without an error."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.succeeded = set()

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def call(self, name, /, **arguments):
        result = self._portal.call(self._client.call_tool, name, arguments)
        assert isinstance(result.structured_content, dict)
        [content] = result.content
        self.text = content.text
        assert self.text
        return result

    def ok(self, name, /, **arguments):
        result = self.call(name, **arguments)
        assert not result.is_error, self.text
        self.succeeded.add(name)
        return result.structured_content

    def fails(self, name, /, **arguments):
        result = self.call(name, **arguments)
        assert result.is_error, self.text
        return result.structured_content


@contextmanager
def session(server, **options):
    with start_blocking_portal() as portal:
        client = mcp.Client(server, read_timeout_seconds=60, **options)
        with portal.wrap_async_context_manager(client):
            yield Session(portal, client)


def over_stdio(url, token, *flags):
    environment = {"MEMDOCKET_URL": url, "MEMDOCKET_TOKEN": token}
    return mcp.StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *flags], env=environment)


@asynccontextmanager
async def over_http(url, token):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
        streamable_http_client(url, http_client=http) as streams,
    ):
        yield streams


@contextmanager
def http_server(url, *flags, **environment):
    port = free_port()
    with subprocess.Popen(
        [*COMMAND, "--http", str(port), *flags],
        env=os.environ | {"MEMDOCKET_URL": url, **environment},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert any(re.search(f"running on .*:{port}", line) for line in process.stderr)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.terminate()


@pytest.fixture(params=["stdio", "http"])
def connect(request, site):
    """connect(token, *flags) gives a session, once for each transport."""
    with ExitStack() as stack:
        servers = {}

        def connect(token, *flags):
            if request.param == "stdio":
                return stack.enter_context(session(over_stdio(site.url, token, *flags)))
            if flags not in servers:
                servers[flags] = stack.enter_context(http_server(site.url, *flags))
            return stack.enter_context(session(over_http(servers[flags], token)))

        yield connect
