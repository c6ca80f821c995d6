"""An MCP host that gives a model one customer's memory. docs/mcp.md says how to run it."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
from memdocket import AsyncClient

# What a model would ask for, given `tools`. Put yours in its place.
CALLS = [
    ("memory_write", {"text": "Omar Haddad owns 3 boats.", "evidence": "Omar Haddad owns 2 boats."}),
    ("memory_write", {"text": "Omar Haddad owns 2 boats.", "evidence": "Omar Haddad owns 2 boats."}),
    ("memory_recall", {"query": "How many boats does Omar Haddad own?"}),
]


async def main() -> None:
    async with AsyncClient() as memdocket:
        # The tools get a token for this customer alone, whatever the model is talked into.
        narrowed = await memdocket.narrow_token("customer-4711", ttl_seconds=600)
        server = StdioServerParameters(
            command=sys.executable,
            args=["-m", "memdocket.mcp"],
            env={**os.environ, "MEMDOCKET_TOKEN": narrowed.token},
        )
        async with Client(server) as session:
            tools = (await session.list_tools()).tools
            print(tools[0].name)  # memory_write

            results = [await session.call_tool(name, arguments) for name, arguments in CALLS]
            for result in results:
                print("To the model:", result.content[0].text)

        refused, admitted = (result.structured_content for result in results[:2])
        print(refused["outcome"], admitted["outcome"])  # refused admitted

        async for memory in memdocket.scoped("customer-4711").memories():
            print(memory.scope, memory.text)  # customer-4711 Omar Haddad owns 2 boats.


asyncio.run(main())
