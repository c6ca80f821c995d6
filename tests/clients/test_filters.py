"""Filters and scopes through the Python client and the MCP tools."""

from datetime import date

from governance.clients import Client
from governance.clients.mcp import memory_tools, mm_tools


def test_the_client_and_the_tools_filter(crm):
    client = Client("http://127.0.0.1", crm.token, scope="trip", http=crm.http)
    client.write("The tent leaks.", tags=["gear", "a,b"], metadata={"n": 2}, date="2024-05-01")
    client.write("The tent pitch is booked.", tags=["gear"])
    for where in ({"tags": ["gear", "a,b"]}, {"metadata": {"n": 2}}, {"date_to": "2024-05-01"}):
        assert [each.text for each in client.memories(**where)] == ["The tent leaks."]
        assert [hit.memory.text for hit in client.recall("tent", **where).results] == ["The tent leaks."]
        for tool in (memory_tools.Recall, mm_tools.Search):
            text = tool(query="tent", **where).run(client).text
            assert ("leaks" in text, "booked" in text) == (True, False)
    assert list(client.memories(date_to=date(2024, 4, 30))) == []
    assert (list(client.scopes("tr")), list(client.scopes("x"))) == (["trip"], [])
