"""The three networks behind the model process's tasks."""

from typing import Any

import torch

from governance.judges.choice import Choice
from governance.judges.networks import heads
from governance.judges.networks.reader import Reader
from governance.judges.networks.retrieval import Embedder, Reranker


class Models:
    def __init__(self, nli: Choice, embedding: Choice, reranking: Choice) -> None:
        self._reader, self._embedder, self._reranker = Reader(nli), Embedder(embedding), Reranker(reranking)
        self._heads = heads.of(self._reader.network.fingerprint)
        self.description = {
            "name": self._reader.network.name,
            "embedder": self._embedder.network.id,
            "reranker": self._reranker.network.id,
            "reader": self._reader.network.id if self._reader.answer_head else None,
            "unrelated": self._embedder.unrelated(),
            "multilingual": self._embedder.is_multilingual(),
            "bars": self._heads.bars,
        }

    def run(self, task: str, items: list[list[str]]) -> list[Any]:
        if task == "embed":
            return [
                each.tobytes().hex() for each in self._embedder.vectors([text for (text,) in items]).numpy()
            ]
        tasks = {"rerank": self._reranker.scores, "answer": self._reader.answers, "read": self._read}
        return list(tasks[task](items))

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _read(self, items: list[list[str]]) -> list[list[Any]]:
        read = self._reader.read(items)
        columns = (*self._heads.scores(read), read.contradiction)
        return [list(each) for each in zip(*(each.tolist() for each in columns), read.legible, strict=True)]
