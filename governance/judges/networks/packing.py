"""The parts that BERT and DeBERTa share, with weights that are rearranged for the processor only once."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

_USUAL_TOKENS = 64  # a hint for the packing; any number works


def quickest_type() -> torch.dtype:
    """Twice as quick where the processor has it, and slower where it is emulated."""
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class _Linear:
    """Several linear modules of one input, side by side."""

    def __init__(self, dtype: torch.dtype, *modules: Any) -> None:
        self._bias = torch.cat([each.bias for each in modules]).detach().to(dtype)
        weight = torch.cat([each.weight for each in modules]).detach().to(dtype)
        self._is_packed = torch.backends.mkldnn.is_available()
        self._weight = (
            torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_TOKENS) if self._is_packed else weight
        )

    def __call__(self, states: Tensor, *, gelu: bool = False) -> Tensor:
        given = states.to(self._bias.dtype)
        if not self._is_packed:  # as on a Mac
            plain = torch.nn.functional.linear(given, self._weight, self._bias)
            return torch.nn.functional.gelu(plain) if gelu else plain
        then = "gelu" if gelu else "none"
        found: Tensor = torch.ops.mkldnn._linear_pointwise(given, self._weight, self._bias, then, [], "none")
        return found


class Block:
    """One layer, less its attention. States are those of real tokens, and sums and norms stay in float32."""

    def __init__(self, dtype: torch.dtype, layer: Any, projections: Sequence[Any]) -> None:
        self._project, self._mix = _Linear(dtype, *projections), _Linear(dtype, layer.attention.output.dense)
        self._widen = _Linear(dtype, layer.intermediate.dense)
        self._narrow = _Linear(dtype, layer.output.dense)
        self._norms = layer.attention.output.LayerNorm, layer.output.LayerNorm

    def project(self, states: Tensor, real: Tensor, heads: int) -> Tensor:
        """Queries, keys and values, each by text, head and place. Padding repeats a token: mask it."""
        padded = self._project(states).index_select(0, real.flatten().cumsum(0) - 1).float()
        return padded.view(*real.shape, 3, heads, -1).permute(2, 0, 3, 1, 4)

    def finish(self, states: Tensor, attended: Tensor) -> Tensor:
        states = self._norms[0](states + self._mix(attended))
        found: Tensor = self._norms[1](states + self._narrow(self._widen(states, gelu=True)))
        return found
