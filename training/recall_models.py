"""The pinned models, in this process, asked once for each text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from governance.judges import choice
from governance.judges.networks import answering
from governance.judges.networks.reader import Reader
from governance.judges.networks.retrieval import Embedder, Reranker
from governance.rules.recall import Reranked


class Models:
    def __init__(self) -> None:
        self._embedder = Embedder(choice.PINNED[choice.EMBEDDING_MODEL])
        self._reranker = Reranker(choice.PINNED[choice.RERANK_MODEL])
        self._reader = Reader(choice.PINNED[choice.NLI_MODEL])
        self.unrelated = self._embedder.unrelated()
        # Fitting puts others in their place.
        self.heads = {
            role: answering.head(role, self.described()[role]["id"]) for role in ("reranker", "reader")
        }
        self.known: dict[Any, Any] = {}

    def described(self) -> dict[str, dict[str, Any]]:
        used = {
            "embedder": (choice.PINNED[choice.EMBEDDING_MODEL], self._embedder.network),
            "reranker": (choice.PINNED[choice.RERANK_MODEL], self._reranker.network),
            "reader": (choice.PINNED[choice.NLI_MODEL], self._reader.network),
        }
        return {
            role: {"model": pinned.source, "revision": pinned.revision, "id": network.id}
            for role, (pinned, network) in used.items()
        }

    def direction(self, text: str) -> Any:
        if text not in self.known:
            vector = self._embedder.vectors([text])[0].numpy().astype(np.float32)
            self.known[text] = vector / np.linalg.norm(vector)
        return self.known[text]

    def features(self, role: str, question: str, passages: Sequence[str]) -> torch.Tensor:
        """What that role's head goes by."""
        if new := [(question, each) for each in passages if (role, question, each) not in self.known]:
            if role == "reranker":
                topics, found = self._reranker.read(new)
                self.known.update(zip(new, topics.tolist(), strict=True))
            else:
                found = self._reader.answer_features(new)
            assert found is not None
            self.known.update(zip(((role, *each) for each in new), found.half().numpy(), strict=True))
        return torch.from_numpy(np.array([self.known[role, question, each] for each in passages])).float()

    def rerank(self, question: str, passages: Sequence[str]) -> list[Reranked]:
        answers = self.answers(question, passages, "reranker")
        return list(map(Reranked, (self.known[question, each] for each in passages), answers))

    def answers(self, question: str, passages: Sequence[str], role: str = "reader") -> list[float]:
        head = self.heads[role]
        assert head
        return head.scores(self.features(role, question, passages))
