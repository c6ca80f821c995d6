"""Recall by meaning over HTTP, beside mem0's search in this process, on its local store."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial

from tests.benchmarks.speed import corpus, measure

_ASKED = 24
_SCOPE = "customers"
# No memory has all their words, so the reranker is often in doubt. The last four have no answer.
_IN_OTHER_WORDS = (
    "Which town is home to {}?",
    "How does {} earn a living?",
    "What did {} pay for the used equipment?",
    "What must {} never eat?",
    "What is the phone number of {}?",
    "When was {}'s ticket closed?",
    "What is the budget of {}'s project?",
    "Which hotel did {} stay at?",
)


class Mem0:
    """As `pip install mem0ai` gives it, with the same embedding model, and filled without its LLM."""

    def __init__(self, folder, size):
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder / "mem0"))
        os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # as in our model process: spinning threads would slow it
        from mem0 import Memory

        from governance.judges import choice
        from governance.judges.networks.retrieval import Embedder

        self._embedder = Embedder(choice.PINNED[choice.EMBEDDING_MODEL])
        local = {"path": str(folder / "qdrant"), "embedding_model_dims": 384}
        unused = {"provider": "openai", "config": {"api_key": "unused"}}  # it wants both; neither is called
        self._memory = Memory.from_config(
            {"vector_store": {"provider": "qdrant", "config": local}, "llm": unused, "embedder": unused}
        )
        self._memory.embedding_model = self
        for start in range(0, size, 100):
            texts = [corpus.memory(n)["text"] for n in range(start, min(start + 100, size))]
            made = dict(zip(texts, self._embedder.vectors(texts).float().tolist(), strict=True))
            for text in texts:
                self._memory._create_memory(text, made, {"user_id": _SCOPE})

    def embed(self, text, memory_action=None):
        """Our encoder, which is quicker than the sentence-transformers that mem0 would call."""
        return self._embedder.vectors([text])[0].float().tolist()

    def search(self, question):
        assert self._memory.search(question, filters={"user_id": _SCOPE}, top_k=5)["results"]

    def close(self):
        self._memory.vector_store.client.close()


def _fill(serving, home, size):
    """On rules, as an upgrade finds it. The backfill then makes the vectors."""
    with serving(home) as store:
        for start in range(store.size, size, 1000):
            numbers = range(start, min(start + 1000, size))
            writes = [corpus.memory(n) | {"scope": _SCOPE} for n in numbers]
            store.agent.call("/api/v1/memories/batch", {"writes": writes})
    environment = store.site.environment | {"MEMDOCKET_SEMANTIC": "1"}
    subprocess.run([store.site.command, "models"], env=environment, stdout=sys.stderr, check=True)


def _numbers(size):
    return [(n * size // _ASKED // corpus.PER_PERSON * corpus.PER_PERSON) + n % 8 for n in range(_ASKED)]


def _recall(store, number, *, rerank):
    body = {"query": corpus.question(number), "scope": _SCOPE, "rerank": rerank}
    reply = json.loads(store.agent.call("/api/v1/recall", body))
    assert (reply["searched_by"], reply["partial"]) == ("reranker" if rerank else "meaning", None)
    assert reply["results"][0]["memory"]["text"] == corpus.memory(number)["text"], body


def _recall_in_other_words(store, number):
    question = _IN_OTHER_WORDS[number % corpus.PER_PERSON].format(corpus.person(number // corpus.PER_PERSON))
    assert (
        json.loads(store.agent.call("/api/v1/recall", {"query": question, "scope": _SCOPE}))["partial"]
        is None
    )


def beside_mem0(folder, serving, row, size=10_000):
    homes = {size: folder / "recall", 10 * size: folder / "recall-10x"}
    _fill(serving, homes[size], size)
    shutil.copytree(homes[size], homes[10 * size], ignore=shutil.ignore_patterns("*.sock"))
    _fill(serving, homes[10 * size], 10 * size)
    peer, on = Mem0(folder, size), partial(serving, MEMDOCKET_SEMANTIC="1")
    asking = {
        "recall by meaning": partial(_recall, rerank=False),
        "recall with the reranker": partial(_recall, rerank=True),
        "the same in other words": _recall_in_other_words,
    }
    with on(homes[size]) as lesser, on(homes[10 * size]) as greater:
        theirs, *ours = measure.in_turns(
            partial(measure.median_seconds, peer.search, list(map(corpus.question, _numbers(size)))),
            *(
                partial(measure.median_seconds, partial(ask, store), _numbers(store.size))
                for ask in asking.values()
                for store in (lesser, greater)
            ),
        )
    peer.close()
    for what, few, many in zip(asking, ours[::2], ours[1::2], strict=True):
        row(f"{what}, {size:,}", f"{few * 1000:.1f} ms", f"mem0 {theirs * 1000:.0f} ms", theirs / few)
        row(f"{what}, {10 * size:,}", f"{many * 1000:.1f} ms", f"{few * 1000:.1f} ms at {size:,}", many / few)
