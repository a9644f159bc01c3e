"""The layers of a Llama or a Qwen, on packed tokens, with an adapter or a fusion beside each MLP, or with LoRA."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from harness_baselines.modeling.fusion import Bottleneck, FoldedFusion, adapt, fuse
from harness_baselines.modeling.ops import dropout, fused, linear

Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]
"""From a layer's number and its queries, keys and values, each [tokens, heads, size], to [tokens, heads * size]."""


class CausalLayer(NamedTuple):
    heads: tuple[int, int]
    """How many heads the queries have, and how many the keys and the values."""
    attention_norm: Any
    own: Any  # Queries, keys and values, stacked.
    head_norms: Sequence[Any]
    """Qwen3 normalises each query and each key."""
    attention_output: Any
    mlp_norm: Any
    expand: Any  # The gate and the up-projection, stacked.
    contract: Any
    adapter: Bottleneck | None = None
    fusion: FoldedFusion | None = None
    fusion_weights: list[Tensor] | None = None
    """If given, the fusion's are added to it."""
    low_rank: tuple[Tensor, Tensor] | None = None
    """LoRA's two factors of an update to `own`."""
    dropout: float = 0
    """Of what an adapter or LoRA reads, and of the fusion's logits. The backbones are pretrained with none."""


def transform(
    layers: Sequence[CausalLayer],
    x: Tensor,
    angles: tuple[Tensor, Tensor],
    attend: Attend,
    chosen: Tensor | None = None,
    muted: Tensor | None = None,
    zero: bool = False,
) -> Tensor:
    """The residual stream, [tokens, hidden] in fp32, after the last layer: of the `chosen` tokens, or of all.

    `angles` are the cosines and sines of the rotary embedding, [tokens, 1, size], in the activations' dtype.
    """
    for number, layer in enumerate(layers):
        attended = attend(number, *_before_attention(x, layer, *angles))
        if chosen is not None and number == len(layers) - 1:  # No later layer needs the other tokens.
            attended, x = attended.index_select(0, chosen), x.index_select(0, chosen)
            muted = None if muted is None else muted.index_select(0, chosen)
        x = _after_attention(attended, x, layer, muted, zero)
    return x


def rms_norm(x: Tensor, module: Any) -> Tensor:
    return F.rms_norm(x, x.shape[-1:], module.weight.to(x.dtype), module.variance_epsilon)


@fused
def _before_attention(x: Tensor, layer: CausalLayer, cos: Tensor, sin: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    h = rms_norm(x, layer.attention_norm).to(cos.dtype)
    own = linear(h, layer.own)
    if layer.low_rank:
        down, up = (factor.to(h.dtype) for factor in layer.low_rank)
        own = own.addmm(dropout(h, layer.dropout) @ down.T, up.T)
    query_heads, key_heads = layer.heads
    q, k, v = own.unflatten(1, (-1, cos.shape[2])).split([query_heads, key_heads, key_heads], dim=1)
    if layer.head_norms:
        q, k = rms_norm(q, layer.head_norms[0]), rms_norm(k, layer.head_norms[1])
    return _rotated(q, cos, sin), _rotated(k, cos, sin), v


def _rotated(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, dim=2)
    return torch.addcmul(x * cos, torch.cat([-second, first], dim=2), sin)


@fused
def _after_attention(attended: Tensor, x: Tensor, layer: CausalLayer, muted: Tensor | None, zero: bool) -> Tensor:
    x = x + linear(attended, layer.attention_output)
    h = rms_norm(x, layer.mlp_norm).to(attended.dtype)
    gate, up = linear(h, layer.expand).chunk(2, dim=1)
    x = x + linear(F.silu(gate) * up, layer.contract)
    if layer.fusion:
        mixed, weights = fuse(dropout(h, layer.dropout), layer.fusion, muted, zero, layer.dropout)
        if layer.fusion_weights is not None:
            layer.fusion_weights.append(weights)
        return x + mixed
    return x + adapt(dropout(h, layer.dropout), layer.adapter) if layer.adapter else x
