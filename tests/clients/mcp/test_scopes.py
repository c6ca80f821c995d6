"""Who chooses the scope, and who may reach the server over HTTP."""

import json

import httpx
import pytest

from governance.clients.mcp.cli import TOOL_SETS, main
from tests.api.test_isolation import NO_ID, THEIRS, narrowed, serve_birch
from tests.clients.mcp.conftest import http_server, over_http, over_stdio, session

INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    },
}


def arguments_for(tool, uid):
    """By the arguments' names, so that a new tool is tried too, or fails here for want of a value."""
    known = {
        **dict.fromkeys(("text", "claim", "evidence"), "Noor Sato lives in Oslo."),
        **dict.fromkeys(("memory_id", "mem_id", "review_id", "quarantine_id"), uid),
        "key": "home",
        "query": "Where does Noor Sato live?",
        "subject": "Noor Sato",
        "source_id": "Call",
        "action": "archive",
        "decision": "accept",
    }
    return {name: known[name] for name in tool.input_schema.get("required", ())}


@pytest.mark.parametrize("tool_set", TOOL_SETS)
def test_no_tool_leaves_the_scope(site, chat, reviewer, admin, tool_set):
    theirs = serve_birch(site.world, chat, reviewer)
    before = admin.items("/memories", status="any")
    flags = ["--tools", tool_set, *(["--expose-release"] if tool_set == "memory" else [])]
    with (
        http_server(site.url, *flags) as url,
        session(over_stdio(site.url, admin.token, *flags, "--scope", "acme")) as by_flag,
        session(over_http(url, narrowed(chat).token)) as by_token,
    ):
        for agent in (by_token, by_flag):
            for name, tool in agent.tools().items():
                assert "scope" not in tool.input_schema["properties"]
                assert (
                    agent.fails(name, **arguments_for(tool, NO_ID), scope="birch")["error"]["code"]
                    == "invalid"
                )
                answer = agent.call(name, **arguments_for(tool, NO_ID)).structured_content
                assert THEIRS not in agent.text + json.dumps(answer), name
                if NO_ID in arguments_for(tool, NO_ID).values():
                    for uid in (theirs.memories[2], theirs.memories[4], *theirs.reviews[:2]):
                        assert agent.fails(name, **arguments_for(tool, uid)) == answer, name
    after = admin.items("/memories", status="any")
    assert [each["id"] + each["status"] for each in after if each["scope"] != "acme"] == [
        each["id"] + each["status"] for each in before
    ]
    assert len(after) > len(before)


def test_a_bound_token_reads_and_deletes_by_key_without_naming_its_scope(site, chat):
    chat.admit("Ships from Oslo", key="depot", shared=True)
    with session(over_stdio(site.url, narrowed(chat).token)) as agent:
        agent.ok("memory_write", key="depot", text="Collects in Bern")
        assert agent.ok("memory_read", key="depot")["memory"]["scope"] == "acme"
        assert agent.ok("memory_delete", key="depot")["memory"]["scope"] == "acme"
        assert agent.ok("memory_read", key="depot")["memory"]["text"] == "Ships from Oslo"
        agent.fails("memory_delete", key="depot")


def test_the_printed_config_keeps_the_choice(capsys):
    def printed(*flags):
        main(["--print-config", *flags])
        return json.loads(capsys.readouterr().out)["mcpServers"]["memdocket"]

    assert printed("--scope=-acme")["args"][-1] == "--scope=-acme"
    assert printed("--any-scope")["args"][-1] == "--any-scope"
    assert printed("--http", "1", "--public-url", "https://m.example")["url"] == "https://m.example/mcp"
    for bad in (["--scope", " "], ["--scope", "a", "--any-scope"], ["--public-url", "m.example"]):
        with pytest.raises(SystemExit, match=bad[0]):
            main(["--print-config", *bad])


@pytest.mark.parametrize("public", [False, True])
def test_over_http_origin_host_and_token_are_checked(site, chat, public):
    # 127.0.0.2 is loopback too, but the SDK would check nothing there, as on any other address.
    flags = ["--public-url", "https://mcp.example.com"] if public else ["--host", "127.0.0.2"]
    with http_server(site.url, *flags) as url:
        url = url if public else url.replace("127.0.0.1", "127.0.0.2")

        def status(token=chat.token, **headers):
            headers |= {"authorization": f"Bearer {token}", "accept": "application/json, text/event-stream"}
            return httpx.post(url, json=INITIALIZE, headers=headers, trust_env=False).status_code

        assert [status(), status("mdk_wrong"), status(origin="https://elsewhere.example")] == [200, 401, 403]
        assert status("mdk_wrong", origin="https://elsewhere.example") == 403
        assert status(host="mcp.example.com") == 200
        assert status(host="mcp.example.com", origin="https://mcp.example.com") == (200 if public else 403)
        assert status(host="elsewhere.example") == (421 if public else 200)
        with session(over_http(url, chat.token)) as agent:
            assert agent.ok("memory_read", key="home")["found"] is False
        with pytest.raises(ExceptionGroup), session(over_http(url, "mdk_wrong"), mode="legacy"):
            pass
