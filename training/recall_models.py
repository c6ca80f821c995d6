"""The pinned embedding model and reranker, in this process, asked once for each text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from governance.judges import choice
from governance.judges.networks import answering
from governance.judges.networks.retrieval import Embedder, Reranker
from governance.rules.recall import Reranked


class Models:
    def __init__(self) -> None:
        self._embedder = Embedder(choice.PINNED[choice.EMBEDDING_MODEL])
        self._reranker = Reranker(choice.PINNED[choice.RERANK_MODEL])
        self.unrelated = self._embedder.unrelated()
        self.head = answering.head(self._reranker.network.id)  # fitting puts others in its place
        self.known: dict[Any, Any] = {}

    def described(self) -> dict[str, dict[str, str | None]]:
        both = {
            "embedder": (choice.PINNED[choice.EMBEDDING_MODEL], self._embedder.network),
            "reranker": (choice.PINNED[choice.RERANK_MODEL], self._reranker.network),
        }
        return {
            role: {"model": pinned.source, "revision": pinned.revision, "id": network.id}
            for role, (pinned, network) in both.items()
        }

    def direction(self, text: str) -> Any:
        if text not in self.known:
            vector = self._embedder.vectors([text])[0].numpy().astype(np.float32)
            self.known[text] = vector / np.linalg.norm(vector)
        return self.known[text]

    def read(self, question: str, passages: Sequence[str]) -> tuple[list[float], torch.Tensor]:
        """The reranker's own log-odds, and what a head goes by."""
        if new := [(question, each) for each in passages if (question, each) not in self.known]:
            own, features = self._reranker.read(new)
            assert features is not None
            self.known.update(zip(new, zip(own.tolist(), features.half().numpy(), strict=True), strict=True))
        topics, rows = zip(*(self.known[question, each] for each in passages), strict=True)
        return list(topics), torch.from_numpy(np.array(rows)).float()

    def rerank(self, question: str, passages: Sequence[str]) -> list[Reranked]:
        assert self.head
        topics, features = self.read(question, passages)
        return list(map(Reranked, topics, self.head.scores(features)))
