"""`make heads`: fit the judge's heads and their bars, and write heads.json. docs/models.md has the method."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from tqdm import tqdm

from governance.judges import choice
from governance.judges.local import premise
from governance.judges.networks import heads
from governance.judges.networks.reader import Read, Reader

_FOLDS = 4
_BLOCK = 40  # neighbouring rows share a text or a topic, so they go in one fold
_PENALTY = 0.01
_BATCH = 24


class Example(NamedTuple):
    pairs: list[tuple[str, str]]  # its score is the geometric mean of theirs
    label: bool


def rows(folder: str) -> Iterator[list[str]]:
    for path in sorted(Path(__file__).with_name(folder).glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def updates() -> Iterator[Example]:
    """A row is `outdates` or `compatible`, the old memory, and the new."""
    for label, old, new in rows("updates"):
        yield Example([(old, new), (new, old)], {"outdates": True, "compatible": False}[label])


def support() -> Iterator[Example]:
    """A row is a label, the speaker, the evidence and the claim. Evidence `"` repeats the row above."""
    labels, said = {"supported": True, "unsupported": False, "contradicted": False}, ""
    for label, speaker, evidence, claim in rows("support"):
        said = said if evidence == '"' else premise(evidence, speaker)
        yield Example([(said, claim)], labels[label])


def _read_all(reader: Reader, pairs: Sequence[tuple[str, str]]) -> Read:
    order = sorted(range(len(pairs)), key=lambda at: sum(map(len, pairs[at])))
    batches = [[pairs[at] for at in order[start : start + _BATCH]] for start in range(0, len(order), _BATCH)]
    entailment, contradiction, means, _ = zip(*map(reader.read, tqdm(batches, disable=None)), strict=True)
    back = torch.tensor(order).argsort()
    by_layer = [torch.cat(layer)[back] for layer in zip(*means, strict=True)]
    return Read(torch.cat(entailment)[back], torch.cat(contradiction)[back], by_layer, [])


def _regress(features: Tensor, labels: Tensor) -> tuple[Tensor, float]:
    """Logistic regression on standardised features, with the scaling folded into what it returns."""
    mean, spread = features.mean(0), features.std(0)
    scaled, line = (features - mean) / spread, torch.nn.Linear(features.shape[1], 1)
    torch.nn.init.zeros_(line.weight)
    torch.nn.init.zeros_(line.bias)
    optimiser = torch.optim.LBFGS(line.parameters(), max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        error = torch.nn.functional.binary_cross_entropy_with_logits(line(scaled)[:, 0], labels.float())
        total = error + _PENALTY * line.weight.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    weights = line.weight.detach()[0] / spread
    return weights, float(line.bias.detach()[0] - weights @ mean)


class Fit:
    def __init__(
        self, reader: Reader, examples: list[Example], own: str, layers: list[int], own_share: float
    ) -> None:
        read = _read_all(reader, [pair for each in examples for pair in each.pairs])
        width, self._labels = len(examples[0].pairs), torch.tensor([each.label for each in examples])
        features, labels = heads.features(read, layers), self._labels.repeat_interleave(width)
        folds = (torch.arange(len(examples)) // _BLOCK % _FOLDS).repeat_interleave(width)
        scores = torch.zeros(len(labels))
        for held_out in (folds == fold for fold in range(_FOLDS)):
            head = heads.Head(layers, *_regress(features[~held_out], labels[~held_out]), own_share)
            scores[held_out] = head.score(read, getattr(read, own))[held_out]
        self._scores = scores.view(-1, width).prod(1) ** (1 / width)
        self._head = heads.Head(layers, *_regress(features, labels), own_share)

    def bar(self, name: str, wrongly_passing: float) -> float:
        """From scores by heads that had not seen their rows."""
        bar = round(float(self._scores[~self._labels].quantile(1 - wrongly_passing)), 3)
        passing = float((self._scores[self._labels] >= bar).float().mean())
        print(f"{name}: at {bar}, {passing:.0%} of true rows pass, and {wrongly_passing:.1%} of false ones")
        return bar

    def stored(self) -> dict[str, Any]:
        return self._head._asdict() | {"weights": [float(f"{each:.5g}") for each in self._head.weights]}


def main() -> None:
    pinned = choice.PINNED[choice.NLI_MODEL]
    reader = Reader(pinned)
    supports = Fit(reader, list(support()), "entailment", layers=[11], own_share=0.6)
    outdates = Fit(reader, list(updates()), "contradiction", layers=[5, 9, 11], own_share=0.2)
    bars = {
        "support": supports.bar("support", wrongly_passing=0.07),
        "update": outdates.bar("update", wrongly_passing=0.045),
        "clear": outdates.bar("clear update", wrongly_passing=0.01),
    }
    model = {"model": pinned.source, "revision": pinned.revision, "fingerprint": reader.network.fingerprint}
    stored = model | {"bars": bars, "support": supports.stored(), "update": outdates.stored()}
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in stored.items()]
    heads.FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
