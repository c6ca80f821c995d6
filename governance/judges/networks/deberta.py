"""DeBERTa-v3's encoder, for inference only: the same arithmetic as `transformers`, with less waste.

Position projections are computed once, not on every call. Only the distances that occur in a batch are
scored. The large matrix products, where nearly all time goes, have packed weights and see no padding.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from governance.judges.networks import packing


def fits(config: Any) -> bool:
    """Whether `Encoder` computes this model's layout."""
    return bool(
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type) == {"c2p", "p2c"}
        and getattr(config, "position_buckets", 0) > 0
        and not getattr(config, "conv_kernel_size", 0)
        and config.hidden_act == "gelu"
    )


class _Layer(NamedTuple):
    block: packing.Block
    position_keys: Tensor  # head, width, distance
    position_queries: Tensor


class Encoder:
    def __init__(self, model: Any) -> None:
        self._embeddings, encoder = model.deberta.embeddings, model.deberta.encoder
        self._heads = model.config.num_attention_heads
        self._buckets, self._farthest = encoder.position_buckets, encoder.max_relative_positions
        with torch.inference_mode():
            positions = encoder.get_rel_embedding()
            self._layers = [
                _Layer(
                    packing.Block(torch.float32, layer, (own.query_proj, own.key_proj, own.value_proj)),
                    self._by_head(own.key_proj(positions)),
                    self._by_head(own.query_proj(positions)),
                )
                for layer in encoder.layer
                for own in [layer.attention.self]
            ]

    def _by_head(self, positions: Tensor) -> Tensor:
        return positions.unflatten(1, (self._heads, -1)).permute(1, 2, 0).contiguous()

    def __call__(self, ids: Tensor, real: Tensor) -> Iterator[Tensor]:
        """Layer by layer, the states of all real tokens, text after text."""
        places = torch.arange(ids.shape[1])
        distances = make_log_bucket_position(places[:, None] - places, self._buckets, self._farthest)
        distances = (distances.long() + self._buckets).clamp(0, 2 * self._buckets - 1)
        states = self._embeddings(input_ids=ids, mask=real.long())[real]
        for layer in self._layers:
            yield (states := layer.block.finish(states, self._attend(layer, states, real, distances)))

    def _attend(self, layer: _Layer, states: Tensor, real: Tensor, distances: Tensor) -> Tensor:
        texts, length = real.shape
        queries, keys, values = layer.block.project(states, real, self._heads)
        nearest, farthest = int(distances[0, -1]), int(distances[-1, 0])
        used = slice(nearest, farthest + 1)
        index = (distances - nearest).expand(texts, self._heads, length, length)
        to_position = torch.einsum("thnw,hwd->thnd", queries, layer.position_keys[:, :, used])
        from_position = torch.einsum("thnw,hwd->thdn", keys, layer.position_queries[:, :, used])
        scale = (3 * queries.shape[-1]) ** -0.5  # three terms: content, and position both ways
        bias = (to_position.gather(3, index) + from_position.gather(2, index)) * scale
        bias.masked_fill_(~real[:, None, None, :], float("-inf"))
        mixed = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=scale)
        return mixed.transpose(1, 2)[real].flatten(1)
