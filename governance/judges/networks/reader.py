"""The NLI model reading pairs: a premise and a hypothesis, or a passage and a question."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor

from governance.judges.choice import Choice
from governance.judges.networks import answering, deberta
from governance.judges.networks.loading import Network, Unusable

MOST_TOKENS, _ANSWERED_TOKENS = 384, 160
_ANSWERING_DEPTH = 10  # layers; the last two serve the model's own three labels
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
        self.answer_head = answering.head("reader", self.network.id)

    def read(self, pairs: Sequence[Sequence[str]]) -> Read:
        tokens, unknown = self._tokenise(pairs, MOST_TOKENS)
        # All characters that the model lacks look alike to it, so a claim with one could say anything.
        in_claim = torch.tensor([[part == 1 for part in each.sequence_ids] for each in tokens.encodings])
        legible = ~(unknown & in_claim).any(1) & (tokens["attention_mask"].sum(1) < MOST_TOKENS)
        with torch.inference_mode():
            logits, means = self._run(tokens)
        entailment, contradiction = logits.softmax(1)[:, self._labels].T
        return Read(entailment, contradiction, means, legible.tolist())

    def answers(self, pairs: Sequence[Sequence[str]]) -> list[float]:
        """For each question and passage, from about -1 to 1: whether it answers."""
        assert self.answer_head
        return self.answer_head.scores(self.answer_features(pairs))

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def answer_features(self, pairs: Sequence[Sequence[str]]) -> Tensor:
        assert self._encoder
        tokens, _ = self._tokenise([(passage, question) for question, passage in pairs], _ANSWERED_TOKENS)
        real = tokens["attention_mask"].bool()
        by_layer = list(islice(self._encoder(tokens["input_ids"], real), _ANSWERING_DEPTH))
        return answering.features(by_layer, tokens["token_type_ids"], real)

    def _tokenise(self, pairs: Sequence[Sequence[str]], most: int) -> tuple[Any, Tensor]:
        """The tokens, and which of them stand for what the model cannot spell."""
        tokeniser = self.network.tokeniser
        tokens = tokeniser(
            *map(list, zip(*pairs, strict=True)),
            padding=True,
            truncation=True,
            max_length=most,
            return_tensors="pt",
            return_special_tokens_mask=True,
        )
        ids, written = tokens["input_ids"], tokens.pop("special_tokens_mask") == 0
        # Or a writer could end the premise early with a literal "[SEP]".
        unknown = written & torch.isin(ids, torch.tensor(tokeniser.all_special_ids))
        ids[unknown] = tokeniser.unk_token_id
        return tokens, unknown

    def _run(self, tokens: Any) -> tuple[Tensor, list[Tensor]]:
        model, real = self.network.model, tokens["attention_mask"].bool()
        if not self._encoder:
            return model(**tokens).logits, []
        lengths, means = real.sum(1), []
        for states in self._encoder(tokens["input_ids"], real):
            means.append(torch.segment_reduce(states, "mean", lengths=lengths))
        return model.classifier(model.pooler(states[lengths.cumsum(0) - lengths, None])), means
