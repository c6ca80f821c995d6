"""From what the NLI model saw to two scores: support, and update.

Alone, the model takes a second allergy for a contradiction. A linear head over its states corrects that.
`make heads` fits heads.json, which is good for one model's weights and is used with no other.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from governance.judges.networks.reader import Read

FILE = Path(__file__).with_name("heads.json")
_UNFITTED_BARS = {"support": 0.95, "update": 0.95, "clear": 2.0}  # no score reaches 2


class Head(NamedTuple):
    layers: list[int]
    weights: Tensor
    bias: float
    own_share: float  # of the model's own answer, in log-odds; it keeps what the model learnt from people

    def score(self, read: Read, own: Tensor) -> Tensor:
        fitted = features(read, self.layers) @ self.weights + self.bias
        return torch.sigmoid(torch.lerp(fitted, torch.logit(own, eps=1e-6), self.own_share))


class Heads(NamedTuple):
    bars: dict[str, float]
    support: Head | None = None
    update: Head | None = None

    def scores(self, read: Read) -> tuple[Tensor, Tensor]:
        if not (self.support and self.update):
            return read.entailment, read.contradiction
        return self.support.score(read, read.entailment), self.update.score(read, read.contradiction)


def features(read: Read, layers: list[int]) -> Tensor:
    return torch.cat([read.means[layer] for layer in layers], dim=1)


def of(fingerprint: str) -> Heads:
    stored = json.loads(FILE.read_bytes())
    if stored["fingerprint"] != fingerprint:
        return Heads(_UNFITTED_BARS)
    return Heads(stored["bars"], _head(stored["support"]), _head(stored["update"]))


def _head(stored: dict[str, Any]) -> Head:
    return Head(**stored | {"weights": torch.tensor(stored["weights"])})
