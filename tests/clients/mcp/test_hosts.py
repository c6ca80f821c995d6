"""What hosts rely on: a result's object by itself, and the hints."""

from governance.clients import Client
from governance.clients.mcp import fireweed_tools, memory_tools, mm_tools, replies
from tests.clients.mcp.conftest import over_stdio, session


def test_the_object_alone_says_what_to_do_and_a_source_is_ignored(site):
    site.client("crm").write("The plan is Team.", key="plan")
    with session(over_stdio(site.url, site.token("bot"))) as agent:
        held = agent.ok("memory_write", key="plan", text="The plan is Free.", source="crm")
        assert "do not say that it was saved" in held["advice"]
        assert held["memory"]["source"] == "bot"
        assert "out of date" in agent.ok("memory_read", key="plan")["advice"]
        assert "do not guess" in agent.ok("memory_recall", query="Where does Omar Haddad live?")["advice"]


def test_the_text_alone_tells_a_weak_match_from_an_answer(site):
    site.client("crm").write("Takes 50 mg of sertraline every morning")
    with Client(site.url, site.token("bot")) as client:
        weak, sure = (
            replies.recalled(client.recall(q)) for q in ("morning dose tablets ibuprofen", "sertraline")
        )
    assert ["match weakly" in each for each in (weak.text, weak.advice, sure.text)] == [True, True, False]
    assert sure.text.endswith(", match 1.00")


def test_only_tools_that_cannot_displace_a_memory_are_called_additive():
    tools = [*memory_tools.TOOLS, memory_tools.Release, *mm_tools.TOOLS, *fireweed_tools.TOOLS]
    hints = {tool.name: tool.listing(with_scope=False).annotations for tool in tools}
    additive = {name for name, each in hints.items() if not (each.read_only_hint or each.destructive_hint)}
    assert additive == {"memory_add_document", "memory_reserve", "add_source"}
