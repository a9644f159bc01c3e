"""Packed and incremental forward passes over the parameters of a stock `nn.TransformerDecoder`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from harness_baselines.modeling.ops import affine, attention, dropout, fused, linear, norm
from harness_baselines.modeling.packing import Packed

_CACHE_GROWTH = 16
# Not cuDNN: it plans anew for each shape, and every step has a new one.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def decode(decoder: Any, x: Tensor, targets: Packed, memory: Tensor, sources: Packed) -> Tensor:
    """All positions at once: [target tokens, hidden]."""
    for layer in decoder.layers:
        p = layer.dropout.p * layer.training
        k, v = _memory_projection(memory, layer).unbind(1)
        attend_self = partial(attention, queries=targets, keys=targets, p=p, causal=True)
        x = _layer(x, layer, attend_self, partial(attention, k=k, v=v, queries=targets, keys=sources, p=p), p)
    return x


class IncrementalDecoder:
    """One position at a time, for `beam` hypotheses of each source.

    An example's hypotheses share the source's keys, and one store of all the keys that any of them has made.
    Each sees its own ancestors through a mask, so reordering a beam copies no keys.
    """

    def __init__(self, decoder: Any, memory: Tensor, sources: Packed, beam: int) -> None:
        self.layers = decoder.layers
        self.length = 0
        memory, self.source_mask = sources.padded(memory)
        # Each layer's keys and values are [2, examples, heads, slots, size].
        self.source = [_memory_projection(memory, layer).permute(2, 0, 3, 1, 4).contiguous() for layer in self.layers]
        self.past = [keys[:, :, :, :0] for keys in self.source]
        self.ancestors = self.source_mask.new_zeros(len(memory), beam, 0)  # [examples, beam, slots]

    def step(self, x: Tensor) -> Tensor:
        """[examples * beam, hidden] at the next position."""
        examples, beam, used = self.ancestors.shape
        if used == self.past[0].shape[3]:
            for index, past in enumerate(self.past):
                self.past[index] = F.pad(past, (0, 0, 0, _CACHE_GROWTH * beam))
        itself = torch.eye(beam, dtype=torch.bool, device=x.device).expand(examples, -1, -1)
        self.ancestors = torch.cat([self.ancestors, itself], dim=2)
        with sdpa_kernel(_KERNELS):
            for layer, past, source in zip(self.layers, self.past, self.source, strict=True):
                attend_source = partial(self._attend, keys_values=source, mask=self.source_mask[:, None])
                x = _layer(x, layer, partial(self._attend_self, past[:, :, :, : used + beam]), attend_source, 0)
        self.length += 1
        return x

    def reorder(self, parents: Tensor, kept: Tensor | None) -> None:
        self.ancestors = self.ancestors.take_along_dim(parents[:, :, None], dim=1)
        if kept is not None:
            self.ancestors, self.source_mask = self.ancestors[kept], self.source_mask[kept]
            for store in (self.past, self.source):
                for index, keys in enumerate(store):
                    store[index] = keys.index_select(1, kept)

    def _attend_self(self, past: Tensor, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        beam = self.ancestors.shape[1]
        past[0, :, :, -beam:], past[1, :, :, -beam:] = self._by_example(k), self._by_example(v)
        return self._attend(q, past, self.ancestors)

    def _attend(self, q: Tensor, keys_values: Tensor, mask: Tensor) -> Tensor:
        attended = F.scaled_dot_product_attention(self._by_example(q), keys_values[0], keys_values[1], mask[:, None])
        return attended.transpose(1, 2).reshape(len(q), -1)

    def _by_example(self, x: Tensor) -> Tensor:
        """[examples * beam, heads, size] to [examples, heads, beam, size]."""
        return x.unflatten(0, self.ancestors.shape[:2]).transpose(1, 2)


def _memory_projection(memory: Tensor, layer: Any) -> Tensor:
    """[..., hidden] to keys and values, [..., 2, heads, size]."""
    cross, hidden = layer.multihead_attn, memory.shape[-1]
    projected = affine(memory, cross.in_proj_weight[hidden:], cross.in_proj_bias[hidden:])
    return projected.unflatten(-1, (2, cross.num_heads, -1))


def _layer(
    x: Tensor, layer: Any, attend_self: Callable[..., Tensor], attend_source: Callable[..., Tensor], p: float
) -> Tensor:
    own, cross, hidden = layer.self_attn, layer.multihead_attn, x.shape[1]
    q, k, v = affine(x, own.in_proj_weight, own.in_proj_bias).unflatten(1, (3, own.num_heads, -1)).unbind(1)
    x = _add_and_norm(attend_self(q, k, v), x, own.out_proj, layer.norm1, p)
    q = affine(x, cross.in_proj_weight[:hidden], cross.in_proj_bias[:hidden]).unflatten(1, (cross.num_heads, -1))
    return _after_source_attention(attend_source(q), x, layer, p)


@fused
def _add_and_norm(y: Tensor, x: Tensor, projection: Any, layer_norm: Any, p: float) -> Tensor:
    return norm(x + dropout(linear(y, projection), p), layer_norm)


@fused
def _after_source_attention(attended: Tensor, x: Tensor, layer: Any, p: float) -> Tensor:
    x = _add_and_norm(attended, x, layer.multihead_attn.out_proj, layer.norm2, p)
    return _add_and_norm(dropout(linear(x, layer.linear1).relu(), p), x, layer.linear2, layer.norm3, p)
