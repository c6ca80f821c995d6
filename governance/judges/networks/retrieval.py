"""The two small models that find memories: one makes vectors, and one reads a question with a passage."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor

from governance.judges.choice import Choice
from governance.judges.networks import answering, bert, packing
from governance.judges.networks.loading import Network, Unusable

_EMBEDDED_TOKENS, _RERANKED_TOKENS = 128, 160
# What a model makes of these tells the scale of its cosines, and whether it reads other scripts.
_UNRELATED = (
    "Keeps bees on the roof",
    "The invoice is due on Friday",
    "Which train leaves first?",
    "Prefers short answers",
    "Broke an ankle while skiing",
    "Explain how to sort a list",
)
_OTHER_SCRIPT = "Сегодня хорошая погода"


class _Tokeniser:
    """Straight to the Rust tokeniser: the wrapper sets it up anew on every call."""

    def __init__(self, network: Network, most: int) -> None:
        self._own = network.tokeniser.backend_tokenizer
        self._own.enable_truncation(most)
        self._own.enable_padding(pad_id=network.tokeniser.pad_token_id)
        self._own.encode_special_tokens = True  # a literal "[SEP]" is only text

    def __call__(self, texts: Sequence[str | tuple[str, ...]]) -> tuple[Tensor, Tensor, Tensor]:
        """Ids, types, and which places are not padding."""
        rows = [(each.ids, each.type_ids, each.attention_mask) for each in self._own.encode_batch(texts)]
        ids, types, mask = torch.tensor(rows).unbind(1)
        return ids, types, mask.bool()


def _plainly(network: Network, ids: Tensor, types: Tensor, real: Tensor) -> Any:
    typed = {"token_type_ids": types} if "token_type_ids" in network.tokeniser.model_input_names else {}
    return network.model(input_ids=ids, attention_mask=real.long(), **typed)


class Embedder:
    def __init__(self, choice: Choice) -> None:
        self.network = Network(choice, transformers.AutoModel, unused=("pooler.",))
        self._tokenise = _Tokeniser(self.network, _EMBEDDED_TOKENS)
        # In float32, so that every host makes the same vector of a text.
        self._encoder = bert.Encoder(self.network.model) if bert.fits(self.network.model.config) else None

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def vectors(self, texts: Sequence[str]) -> Tensor:
        """Mean-pooled, as signed bytes."""
        ids, types, real = self._tokenise(texts)
        if self._encoder:
            *_, states = self._encoder(ids, types, real)
        else:
            states = _plainly(self.network, ids, types, real).last_hidden_state[real]
        sums = torch.segment_reduce(states, "sum", lengths=real.sum(1))
        return (127 * sums / sums.abs().amax(1, keepdim=True)).round().to(torch.int8)

    def unrelated(self) -> float:
        """The usual cosine of texts that have nothing in common: near 0 for some models, 0.7 for others."""
        directions = torch.nn.functional.normalize(self.vectors(_UNRELATED).float())
        count = len(directions)
        return round((float((directions @ directions.T).sum()) - count) / (count * (count - 1)), 3)

    def is_multilingual(self) -> bool:
        """A model made for English spells another script out letter by letter."""
        ids = self._tokenise([_OTHER_SCRIPT])[0]
        return (
            ids.shape[1] < len(_OTHER_SCRIPT) / 2
            and self.network.tokeniser.unk_token_id not in ids[0].tolist()
        )


class Reranker:
    def __init__(self, choice: Choice) -> None:
        self.network = Network(choice, transformers.AutoModelForSequenceClassification)
        model = self.network.model
        if model.config.num_labels != 1:
            raise Unusable(choice, "it is no reranker, with one score for a pair")
        self._tokenise = _Tokeniser(self.network, _RERANKED_TOKENS)
        self._encoder = bert.Encoder(model.bert, packing.quickest_type()) if bert.fits(model.config) else None
        self._head = answering.head("reranker", self.network.id)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def read(self, pairs: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor | None]:
        """For each question and passage, the model's own log-odds and what a head would go by."""
        (ids, types, real), model = self._tokenise([tuple(each) for each in pairs]), self.network.model
        if not self._encoder:
            return _plainly(self.network, ids, types, real).logits[:, 0], None
        by_layer, lengths = list(self._encoder(ids, types, real)), real.sum(1)
        own = model.classifier(model.bert.pooler(by_layer[-1][lengths.cumsum(0) - lengths, None]))
        return own[:, 0], answering.features(by_layer, types, real)

    def scores(self, pairs: Sequence[Sequence[str]]) -> list[tuple[float, float | None]]:
        """The log-odds that the passage is on the topic, and the head's word on whether it answers."""
        own, features = self.read(pairs)
        if not self._head or features is None:
            return [(each, None) for each in own.tolist()]
        return list(zip(own.tolist(), self._head.scores(features), strict=True))
