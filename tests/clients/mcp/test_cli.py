"""Starting the MCP server: its flags, its printed configuration, and whose token it uses."""

import json
import os
import socket
import subprocess

import httpx
import mcp
import pytest

from governance.clients.mcp.cli import main
from tests.clients.mcp.conftest import COMMAND, http_server, over_http, over_stdio, session
from tests.support.receiver import refusing


def test_the_printed_config_works_as_it_stands(site, tmp_path):
    home = tmp_path / "home"
    printed = subprocess.check_output(
        [*COMMAND, "--tools", "mm", "--print-config"],
        env=os.environ
        | {"MEMDOCKET_URL": site.url, "MEMDOCKET_TOKEN": site.token("bot"), "MEMDOCKET_HOME": str(home)},
    )
    assert not home.exists()
    (tmp_path / "mcp.py").write_text("raise SystemExit('a file of the project that the host has open')")
    block = json.loads(printed)["mcpServers"]["memdocket"]
    with session(mcp.StdioServerParameters(**block, cwd=tmp_path), mode="legacy") as agent:
        assert agent.ok("mm_remember", text="Ines Duarte lives in Porto.")["outcome"] == "admitted"


@pytest.mark.parametrize("flags", [[], ["--host", "0.0.0.0"]])
def test_the_printed_config_for_http_says_where_the_token_goes(monkeypatch, capsys, flags):
    monkeypatch.delenv("MEMDOCKET_TOKEN", raising=False)
    main(["--http", "8123", "--print-config", *flags])
    out, err = capsys.readouterr()
    assert json.loads(out)["mcpServers"]["memdocket"] == {
        "type": "http",
        "url": "http://127.0.0.1:8123/mcp",
        "headers": {"Authorization": "Bearer YOUR_TOKEN"},
    }
    assert "Replace YOUR_TOKEN" in err


def test_stdio_without_a_token_stops_with_the_cause(monkeypatch):
    monkeypatch.delenv("MEMDOCKET_TOKEN", raising=False)
    with pytest.raises(SystemExit, match="Set MEMDOCKET_TOKEN"):
        main([])


def test_a_wrong_flag_or_a_taken_port_stops_with_one_line():
    with pytest.raises(SystemExit, match=r"^memdocket mcp: argument --tools: invalid choice: 'all'.*$"):
        main(["--tools", "all"])
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="Cannot listen on"):
        main(["--http", str(taken.getsockname()[1])])


def test_over_http_each_caller_is_its_own_token(site):
    with http_server(site.url, MEMDOCKET_TOKEN=site.token("root", "admin")) as url:
        assert httpx.post(url, json={}).status_code == 401
        with (
            session(over_http(url, site.token("bot"))) as bot,
            session(over_http(url, site.token("crm")), mode="legacy") as crm,
        ):
            for name, agent in [("bot", bot), ("crm", crm), ("bot", bot)]:
                written = agent.ok("memory_write", key="note", text="The door is blue.", audience="private")
                assert written["memory"]["source"] == name


def test_an_unreachable_server_is_a_clear_tool_error():
    with refusing() as url, session(over_stdio(url, "mdk_any", "--expose-release")) as agent:
        assert "memory_read" in agent.tools()
        assert "memory_release" not in agent.tools()
        assert agent.fails("memory_read", key="home")["error"]["code"] == "unreachable"
        assert f"Cannot reach Memdocket at {url}" in agent.text
