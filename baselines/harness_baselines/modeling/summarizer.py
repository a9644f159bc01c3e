"""CodeXGLUE's summarizer: a pretrained encoder, and a new decoder that borrows its embeddings."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from harness_baselines.modeling.decoder import DecoderLayer, IncrementalDecoder, decode, decoding_bytes
from harness_baselines.modeling.encoder import Encoder
from harness_baselines.modeling.ops import Affine, cast, fused, linear, prepacked
from harness_baselines.modeling.output import cross_entropy, vocabulary
from harness_baselines.modeling.packing import Packed, PairBatch


class Summarizer(nn.Module):
    packed = True

    def __init__(self, encoder: Encoder, layers: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        hidden, heads = encoder.stock.config.hidden_size, encoder.stock.config.num_attention_heads
        self.encoder = encoder
        layer = nn.TransformerDecoderLayer(hidden, heads, feed_forward, dropout, batch_first=True)
        self.decoder = nn.TransformerDecoder(layer, layers)
        self.dense = nn.Linear(hidden, hidden)

    @property
    def adapted(self) -> Encoder:
        """The part that takes adapters."""
        return self.encoder

    def fusion_weights(self, sources: Packed) -> Tensor:
        return self.encoder.fusion_weights(sources)

    def compute_in(self, dtype: torch.dtype) -> None:
        self.encoder.compute_in(dtype)

    def forward(self, batch: PairBatch) -> Tensor:
        """The decoder's output, [target tokens, hidden]."""
        memory = self.encoder(batch.sources, batch.muted, batch.zero)
        x = self.encoder.embed(batch.targets.ids, batch.targets.positions)
        return decode(list(map(_layer, self.decoder.layers)), x, batch.targets, memory, batch.sources)

    def loss(self, batch: PairBatch) -> Tensor:
        return _loss(self(batch), batch.labels, self.dense, self.encoder.stock.embeddings.word_embeddings)

    def encode(self, sources: Packed, beam: int, graphs: bool = False) -> IncrementalDecoder:
        """Summaries end too soon to repay a graph's capture."""
        dtype = self.encoder.dtype
        layers = list(map(_layer, cast(self.decoder.layers, dtype)))
        dense, projection = map(
            prepacked, (cast(self.dense, dtype), vocabulary(self.encoder.word_embeddings, None, dtype))
        )

        def head(x: Tensor) -> Tensor:
            return linear(linear(x, dense).tanh(), projection)

        return IncrementalDecoder(self.encoder.embed, layers, head, self.encoder(sources), sources, beam)

    def decoding_bytes(self, source_length: int, steps: int, beam: int) -> int:
        encoder, layers = self.encoder, len(self.decoder.layers)
        return decoding_bytes(layers, encoder.word_embeddings, encoder.dtype, source_length, steps, beam)


def _layer(layer: Any) -> DecoderLayer:
    own, cross, p = layer.self_attn, layer.multihead_attn, layer.dropout.p * layer.training
    hidden = own.embed_dim
    return DecoderLayer(
        heads=own.num_heads,
        own=Affine(own.in_proj_weight, own.in_proj_bias),
        own_output=own.out_proj,
        own_norm=layer.norm1,
        query=Affine(cross.in_proj_weight[:hidden], cross.in_proj_bias[:hidden]),
        memory=Affine(cross.in_proj_weight[hidden:], cross.in_proj_bias[hidden:]),
        source_output=cross.out_proj,
        source_norm=layer.norm2,
        expand=layer.linear1,
        activation=F.relu,
        contract=layer.linear2,
        output_norm=layer.norm3,
        dropout=p,
        activation_dropout=p,
    )


@fused
def _loss(x: Tensor, labels: Tensor, dense: Any, embeddings: Any) -> Tensor:
    return cross_entropy(linear(x, dense).tanh(), embeddings.weight, None, labels)
