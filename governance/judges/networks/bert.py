"""BERT's encoder, for inference only: the same arithmetic as `transformers`, with less waste.

A recall waits for two calls of a small model, where much of the time is Python, padding and rearranging
weights. Here the weights are packed once, and the large matrix products see no padding.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_USUAL_TOKENS = 64  # a hint for the packing; any number works


def fits(config: Any) -> bool:
    """Whether `Encoder` computes this model's layout, on this build of PyTorch."""
    return bool(
        config.model_type == "bert"
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and torch.backends.mkldnn.is_available()
    )


def quickest_type() -> torch.dtype:
    """Twice as quick where the processor has it, and slower where it is emulated."""
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class _Linear:
    """Several linear modules of one input, side by side."""

    def __init__(self, dtype: torch.dtype, *modules: Any) -> None:
        self._bias = torch.cat([each.bias for each in modules]).detach().to(dtype)
        weight = torch.cat([each.weight for each in modules]).detach().to(dtype)
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_TOKENS)

    def __call__(self, states: Tensor, then: str = "none") -> Tensor:
        given = states.to(self._bias.dtype)
        found: Tensor = torch.ops.mkldnn._linear_pointwise(given, self._weight, self._bias, then, [], "none")
        return found


class _Layer(NamedTuple):
    project: _Linear  # queries, keys and values
    mix: _Linear
    first_norm: Any
    widen: _Linear
    narrow: _Linear
    second_norm: Any


class Encoder:
    def __init__(self, model: Any, dtype: torch.dtype = torch.float32) -> None:
        """`dtype` is that of the matrix products. Sums and norms stay in float32."""
        self._embeddings, self._heads = model.embeddings, model.config.num_attention_heads
        self._layers = [
            _Layer(
                _Linear(dtype, each.attention.self.query, each.attention.self.key, each.attention.self.value),
                _Linear(dtype, each.attention.output.dense),
                each.attention.output.LayerNorm,
                _Linear(dtype, each.intermediate.dense),
                _Linear(dtype, each.output.dense),
                each.output.LayerNorm,
            )
            for each in model.encoder.layer
        ]

    def __call__(self, ids: Tensor, types: Tensor, real: Tensor, *, first_only: bool = False) -> Tensor:
        """The last states of all real tokens, text after text; or of each text's first token."""
        states: Tensor = self._embeddings(input_ids=ids, token_type_ids=types)[real]
        # For each padded place, a row of `states`. Padding repeats a row, and is masked.
        rows = real.flatten().cumsum(0) - 1
        kept = real.flatten().nonzero()[:, 0]
        for layer in self._layers:
            projected = layer.project(states).index_select(0, rows).float()
            queries, keys, values = projected.view(*real.shape, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            if first_only and layer is self._layers[-1]:
                states, queries = states[rows.view(real.shape)[:, 0]], queries[:, :, :1]
                kept = torch.arange(len(real))
            mixed = functional.scaled_dot_product_attention(queries, keys, values, real[:, None, None, :])
            mixed = mixed.transpose(1, 2).flatten(0, 1).flatten(1).index_select(0, kept)
            states = layer.first_norm(states + layer.mix(mixed))
            states = layer.second_norm(states + layer.narrow(layer.widen(states, "gelu")))
        return states
