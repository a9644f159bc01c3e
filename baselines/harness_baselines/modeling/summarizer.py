"""CodeXGLUE's summarizer: a pretrained encoder, and a new decoder that borrows its embeddings."""

import copy
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from harness_baselines.modeling.decoder import IncrementalDecoder, decode
from harness_baselines.modeling.encoder import Encoder
from harness_baselines.modeling.ops import cross_entropy, fused, linear, vocabulary
from harness_baselines.modeling.packing import Packed


class SummaryBatch(NamedTuple):
    sources: Packed
    targets: Packed  # The decoder's input, from <s>.
    labels: Tensor  # [target tokens], up to </s>
    muted: Tensor | None = None  # [source tokens, adapters]
    zero: bool = False


class Summarizer(nn.Module):
    def __init__(self, encoder: Encoder, layers: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        hidden, heads = encoder.stock.config.hidden_size, encoder.stock.config.num_attention_heads
        self.encoder = encoder
        layer = nn.TransformerDecoderLayer(hidden, heads, feed_forward, dropout, batch_first=True)
        self.decoder = nn.TransformerDecoder(layer, layers)
        self.dense = nn.Linear(hidden, hidden)

    def forward(self, batch: SummaryBatch) -> Tensor:
        """The decoder's output, [target tokens, hidden]."""
        memory = self.encoder(batch.sources, batch.muted, batch.zero)
        x = self.encoder.embed(batch.targets.ids, batch.targets.positions)
        return decode(self.decoder, x, batch.targets, memory, batch.sources)

    def loss(self, batch: SummaryBatch) -> Tensor:
        return _loss(self(batch), batch.labels, self.dense, self.encoder.stock.embeddings.word_embeddings)

    def encode(self, sources: Packed, beam: int) -> "Decoding":
        return Decoding(self, sources, beam)

    def decoding_bytes(self, source_length: int, steps: int, beam: int) -> int:
        """The most memory that searching for one example can take."""
        pieces, hidden = self.encoder.word_embeddings.shape
        vectors = 2 * (len(self.decoder.layers) + 1) * (source_length + steps * beam) + 12 * source_length
        return (vectors * hidden + beam * pieces) * self.encoder.dtype.itemsize + 8 * beam * pieces


class Decoding:
    def __init__(self, model: Summarizer, sources: Packed, beam: int) -> None:
        self.encoder, dtype = model.encoder, model.encoder.dtype
        decoder, self.dense = (_cast(module, dtype) for module in (model.decoder, model.dense))
        self.decoder = IncrementalDecoder(decoder, self.encoder(sources), sources, beam)
        self.projection = vocabulary(self.encoder.word_embeddings, None, dtype)

    def step(self, pieces: Tensor) -> Tensor:
        x = self.encoder.embed(pieces, torch.full_like(pieces, self.decoder.length))
        return _logits(self.decoder.step(x), self.dense, self.projection)

    def reorder(self, parents: Tensor, kept: Tensor | None) -> None:
        self.decoder.reorder(parents, kept)


def _cast(module: nn.Module, dtype: torch.dtype) -> nn.Module:
    """A copy whose weights need no cast at each step."""
    weights = {id(weight): nn.Parameter(weight.to(dtype), requires_grad=False) for weight in module.parameters()}
    return copy.deepcopy(module, weights)


def _logits(x: Tensor, dense: Any, projection: tuple[Tensor, Tensor]) -> Tensor:
    return F.linear(linear(x, dense).tanh(), *projection)


@fused
def _loss(x: Tensor, labels: Tensor, dense: Any, embeddings: Any) -> Tensor:
    return cross_entropy(_logits(x, dense, vocabulary(embeddings.weight, None, x.dtype)), labels)
