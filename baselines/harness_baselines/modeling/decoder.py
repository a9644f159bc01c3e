"""Packed and incremental forward passes over the parameters of a stock post-norm decoder."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from harness_baselines.modeling.attention import attention
from harness_baselines.modeling.incremental import CachedDecoding
from harness_baselines.modeling.ops import Affine, dropout, fused, linear, norm, prepacked
from harness_baselines.modeling.packing import Packed

_EACH_STEP = ("own", "own_output", "query", "source_output", "expand", "contract")


class DecoderLayer(NamedTuple):
    heads: int
    own: Affine  # Queries, keys and values, stacked.
    own_output: Any
    own_norm: Any
    query: Any
    memory: Affine  # The source's keys and values, stacked.
    source_output: Any
    source_norm: Any
    expand: Any
    activation: Callable[[Tensor], Tensor]
    contract: Any
    output_norm: Any
    dropout: float
    activation_dropout: float


def decode(layers: Sequence[DecoderLayer], x: Tensor, targets: Packed, memory: Tensor, sources: Packed) -> Tensor:
    """Returns the states of all positions at once, [target tokens, hidden]."""
    for layer in layers:
        k, v = _memory_projection(memory, layer).unbind(1)
        attend_self = partial(attention, queries=targets, keys=targets, p=layer.dropout, causal=True)
        x = _layer(x, layer, attend_self, partial(attention, k=k, v=v, queries=targets, keys=sources, p=layer.dropout))
    return x


class IncrementalDecoder(CachedDecoding):
    """An example's hypotheses share the source's keys too."""

    def __init__(
        self,
        embed: Callable[[Tensor, Tensor], Tensor],
        layers: Sequence[DecoderLayer],
        head: Callable[[Tensor], Tensor],
        memory: Tensor,
        sources: Packed,
        beam: int,
        graphs: bool = False,
    ) -> None:
        self.embed = embed
        self.layers = [
            each._replace(**{name: prepacked(getattr(each, name)) for name in _EACH_STEP}) for each in layers
        ]
        self.source_mask = sources.mask()
        # Each layer's keys and values are [2, examples, heads, slots, size].
        padded = (sources.padded(_memory_projection(memory, layer)) for layer in layers)
        self.source = [keys.permute(2, 0, 3, 1, 4).contiguous() for keys in padded]
        super().__init__([keys[:, :, :, :0] for keys in self.source], self.source_mask[:, :0], head, beam, graphs)

    def states(self, slots: Tensor) -> Tensor:
        x = self.embed(self.tokens.flatten(), self.position)
        for layer, past, source in zip(self.layers, self.past, self.source, strict=True):
            attend_source = partial(self.attend, keys_values=source, mask=self.source_mask[:, None])
            x = _layer(x, layer, partial(self.attend_self, past, slots), attend_source)
        return x

    def keep(self, examples: Tensor) -> None:
        longest = int(self.source_mask[examples].sum(1).max())
        self.source_mask = self.source_mask[examples, :longest]
        for index, source in enumerate(self.source):
            self.source[index] = source[:, :, :, :longest].index_select(1, examples)


def decoding_bytes(layers: int, embeddings: Tensor, dtype: torch.dtype, sources: int, steps: int, beam: int) -> int:
    """The most memory that searching for one example, with a source of this length, can take."""
    size, hidden = embeddings.shape
    vectors = 2 * (layers + 1) * (sources + steps * beam) + 12 * sources
    return (vectors * hidden + beam * size) * dtype.itemsize + 8 * beam * size


def _memory_projection(memory: Tensor, layer: DecoderLayer) -> Tensor:
    """Projects [tokens, hidden] to keys and values, [tokens, 2, heads, size]."""
    return linear(memory, layer.memory).unflatten(1, (2, layer.heads, -1))


def _layer(
    x: Tensor, layer: DecoderLayer, attend_self: Callable[..., Tensor], attend_source: Callable[..., Tensor]
) -> Tensor:
    q, k, v = linear(x, layer.own).unflatten(1, (3, layer.heads, -1)).unbind(1)
    x = _add_and_norm(attend_self(q, k, v), x, layer.own_output, layer.own_norm, layer.dropout)
    q = linear(x, layer.query).unflatten(1, (layer.heads, -1))
    return _after_source_attention(attend_source(q), x, layer)


@fused
def _add_and_norm(y: Tensor, x: Tensor, projection: Any, layer_norm: Any, p: float) -> Tensor:
    return norm(x + dropout(linear(y, projection), p), layer_norm)


@fused
def _after_source_attention(attended: Tensor, x: Tensor, layer: DecoderLayer) -> Tensor:
    x = _add_and_norm(attended, x, layer.source_output, layer.source_norm, layer.dropout)
    inner = dropout(layer.activation(linear(x, layer.expand)), layer.activation_dropout)
    return _add_and_norm(inner, x, layer.contract, layer.output_norm, layer.dropout)
