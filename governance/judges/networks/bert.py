"""BERT's encoder, for inference only: the same arithmetic as `transformers`, with less waste.

A recall waits for two calls of a small model, where much of the time is Python, padding and rearranging
weights. Here the weights are packed once, and the large matrix products see no padding.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from governance.judges.networks import packing


def fits(config: Any) -> bool:
    """Whether `Encoder` computes this model's layout."""
    return bool(
        config.model_type == "bert"
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )


class Encoder:
    def __init__(self, model: Any, dtype: torch.dtype = torch.float32) -> None:
        """`dtype` is that of the matrix products."""
        self._embeddings, self._heads = model.embeddings, model.config.num_attention_heads
        self._blocks = [
            packing.Block(dtype, layer, (own.query, own.key, own.value))
            for layer in model.encoder.layer
            for own in [layer.attention.self]
        ]

    def __call__(self, ids: Tensor, types: Tensor, real: Tensor) -> Iterator[Tensor]:
        """Layer by layer, the states of all real tokens, text after text."""
        states: Tensor = self._embeddings(input_ids=ids, token_type_ids=types)[real]
        kept = real.flatten().nonzero()[:, 0]
        for block in self._blocks:
            queries, keys, values = block.project(states, real, self._heads)
            mixed = functional.scaled_dot_product_attention(queries, keys, values, real[:, None, None, :])
            attended = mixed.transpose(1, 2).flatten(0, 1).flatten(1).index_select(0, kept)
            yield (states := block.finish(states, attended))
