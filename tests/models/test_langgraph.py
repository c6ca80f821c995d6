"""The LangGraph store before the real models, with nothing configured."""

import pytest

from governance.clients import Client
from governance.clients.langgraph import MemdocketStore, WriteHeld


@pytest.fixture
def client(served, agent):
    with Client(served.url, agent.token, timeout=120) as client:
        yield client


def test_records_under_other_keys_are_no_updates_of_each_other(client):
    held = []
    store = MemdocketStore(client, on_held=held.append)
    for kind, values in {
        "people": [{"name": "Alice", "age": 30}, {"name": "Bob", "age": 41}, {"name": "Carol", "age": 30}],
        "tasks": [{"status": "open"}, {"status": "closed"}],
        "counts": [{"n": 1}, {"n": 2}],
        "docs": [
            {"type": "report", "status": "draft", "score": 3},
            {"type": "report", "status": "final", "score": 5},
        ],
        "cities": [{"user": "u1", "city": "Austin"}, {"user": "u2", "city": "Denver"}],
    }.items():
        for at, value in enumerate(values):
            store.put(("records", kind), f"item{at}", value)
    assert [(each.result.memory.text, each.result.codes) for each in held] == []


def test_sentences_are_found_by_meaning_and_an_update_is_held(client):
    store, ana = MemdocketStore(client), ("users", "ana")
    for key, text in enumerate(["Lives in Austin", "Is allergic to peanuts", "Prefers dark mode"]):
        store.put(ana, key, {"text": text})
    assert store.search(ana, query="Suggest a snack for me")[0].key == "1"
    with pytest.raises(WriteHeld, match="contradiction"):
        store.put(ana, "3", {"text": "Moved to Denver last month"})
    store.put(ana, "0", {"text": "Lives in Boulder"})
    assert store.get(ana, "0").value == {"text": "Lives in Boulder"}
