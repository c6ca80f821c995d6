"""The NLI model reading pairs of a premise and a hypothesis."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor

from governance.judges.choice import Choice
from governance.judges.networks import deberta
from governance.judges.networks.loading import Network, Unusable

MOST_TOKENS = 384
_LABELS = ("entailment", "contradiction")


class Read(NamedTuple):
    """One row a pair."""

    entailment: Tensor
    contradiction: Tensor
    means: Sequence[Tensor]  # of the tokens' states, by layer; only from the model that has fitted heads
    legible: list[bool]


class Reader:
    def __init__(self, choice: Choice) -> None:
        self.network = Network(choice, transformers.AutoModelForSequenceClassification)
        config = self.network.model.config
        labels = {name.lower(): number for number, name in config.id2label.items()}
        if not labels.keys() >= set(_LABELS):
            raise Unusable(choice, "it is no NLI model, with the labels entailment and contradiction")
        self._labels = [labels[name] for name in _LABELS]
        self._encoder = deberta.Encoder(self.network.model) if deberta.fits(config) else None
        if self._encoder:
            del self.network.model.deberta.encoder  # 340 MB, of which there is now a packed copy

    def read(self, pairs: Sequence[Sequence[str]]) -> Read:
        tokeniser = self.network.tokeniser
        tokens = tokeniser(
            *map(list, zip(*pairs, strict=True)),
            padding=True,
            truncation=True,
            max_length=MOST_TOKENS,
            return_tensors="pt",
            return_special_tokens_mask=True,
        )
        ids, written = tokens["input_ids"], tokens.pop("special_tokens_mask") == 0
        # Or a writer could end the premise early with a literal "[SEP]".
        unknown = written & torch.isin(ids, torch.tensor(tokeniser.all_special_ids))
        ids[unknown] = tokeniser.unk_token_id
        # All characters that the model lacks look alike to it, so a claim with one could say anything.
        in_claim = torch.tensor([[part == 1 for part in each.sequence_ids] for each in tokens.encodings])
        legible = ~(unknown & in_claim).any(1) & (tokens["attention_mask"].sum(1) < MOST_TOKENS)
        with torch.inference_mode():
            logits, means = self._run(tokens)
        entailment, contradiction = logits.softmax(1)[:, self._labels].T
        return Read(entailment, contradiction, means, legible.tolist())

    def _run(self, tokens: Any) -> tuple[Tensor, list[Tensor]]:
        model, real = self.network.model, tokens["attention_mask"].bool()
        if not self._encoder:
            return model(**tokens).logits, []
        lengths, means = real.sum(1), []
        for states in self._encoder(tokens["input_ids"], real):
            means.append(torch.segment_reduce(states, "mean", lengths=lengths))
        return model.classifier(model.pooler(states[lengths.cumsum(0) - lengths, None])), means
