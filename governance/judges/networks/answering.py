"""Whether a passage answers a question, from what a network saw as it read the two.

The reranker was trained on web search, where the page on the topic usually has the answer, and the NLI
model on statements. Their upper layers know more than their own scores say, and a linear head reads it off.
`make heads` fits answering.json. Each head is good for one model's weights, and is used with no other.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

FILE = Path(__file__).with_suffix(".json")
_LAYERS = 3  # the last of those that were run


class Head(NamedTuple):
    weights: Tensor
    bias: float

    def scores(self, features: Tensor) -> list[float]:
        """About 1 for an answer, and about -1 for none."""
        return list((features @ self.weights + self.bias).tolist())


def features(by_layer: Sequence[Tensor], types: Tensor, real: Tensor) -> Tensor:
    """For each pair, the mean state of its first text and of its second, layer by layer."""
    lengths = torch.stack([(real & (types == part)).sum(1) for part in (0, 1)], dim=1).flatten()
    means = [torch.segment_reduce(states, "mean", lengths=lengths) for states in by_layer[-_LAYERS:]]
    return torch.cat([each.view(len(real), -1) for each in means], dim=1)


def head(role: str, model_id: str) -> Head | None:
    stored = json.loads(FILE.read_bytes())[role]
    return Head(torch.tensor(stored["weights"]), stored["bias"]) if stored["id"] == model_id else None
