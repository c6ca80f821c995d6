import os

import pytest

from tests.clients.mem0.model_server import ModelServer
from tests.conftest import HOME

# mem0 reads both as it is imported.
os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(HOME.with_name("mem0")))


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        monkeypatch.delenv("OPENROUTER_API_KEY", raising=False)  # mem0 would go there instead
        monkeypatch.delenv("OPENAI_API_BASE", raising=False)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        yield server
        server.shutdown()


@pytest.fixture
def ours(site, model, monkeypatch):
    from governance.clients.mem0 import Memory

    monkeypatch.setenv("MEMDOCKET_URL", site.url)
    monkeypatch.setenv("MEMDOCKET_TOKEN", site.token("assistant"))
    with Memory() as memory:
        yield memory


@pytest.fixture
def theirs(model, tmp_path):
    from mem0 import Memory

    store = {"provider": "qdrant", "config": {"path": str(tmp_path / "qdrant")}}
    with Memory.from_config({"vector_store": store, "history_db_path": ":memory:"}) as memory:
        yield memory
        memory.vector_store.client.close()
