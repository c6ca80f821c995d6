"""The two networks behind the model process's two tasks."""

from typing import Any

import torch
import transformers

from governance.judges.choice import Choice
from governance.judges.networks import heads
from governance.judges.networks.loading import Network
from governance.judges.networks.reader import Reader
from governance.proofs.sealing import sha256

_EMBEDDED_TOKENS = 128


class Models:
    def __init__(self, nli: Choice, embedding: Choice) -> None:
        self._reader = Reader(nli)
        self._embedder = Network(embedding, transformers.AutoModel, unused=("pooler.",))
        self._heads = heads.of(self._reader.network.fingerprint)
        self.description = {
            "name": self._reader.network.name,
            "embedder": sha256(self._embedder.fingerprint.encode()).hex()[:16],
            "bars": self._heads.bars,
        }

    def run(self, task: str, items: list[list[str]]) -> list[Any]:
        with torch.inference_mode():
            return self._embed(items) if task == "embed" else self._read(items)

    def _embed(self, items: list[list[str]]) -> list[str]:
        tokens = self._embedder.tokeniser(
            [text for (text,) in items],
            padding=True,
            truncation=True,
            max_length=_EMBEDDED_TOKENS,
            return_tensors="pt",
        )
        states = self._embedder.model(**tokens).last_hidden_state
        sums = (states * tokens["attention_mask"][..., None]).sum(1)
        scaled = 127 * sums / sums.abs().amax(1, keepdim=True)
        return [each.numpy().tobytes().hex() for each in scaled.round().to(torch.int8)]

    def _read(self, items: list[list[str]]) -> list[list[Any]]:
        read = self._reader.read(items)
        columns = (*self._heads.scores(read), read.contradiction)
        return [list(each) for each in zip(*(each.tolist() for each in columns), read.legible, strict=True)]
