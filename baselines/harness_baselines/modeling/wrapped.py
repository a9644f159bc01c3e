"""Any transformers encoder-decoder, through its own padded forward pass."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import DynamicCache, EncoderDecoderCache
from transformers.modeling_outputs import BaseModelOutput

from harness_baselines.modeling import prophetnet
from harness_baselines.modeling.decoder import decoding_bytes
from harness_baselines.modeling.ops import cast
from harness_baselines.modeling.packing import Packed, PairBatch
from harness_baselines.modeling.search import parent_rows

_MOST_DECODER_LAYERS = 24


class Wrapped(nn.Module):
    packed = False

    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.stock, self.dtype = stock, torch.float32
        prophetnet.mend(stock)

    def compute_in(self, dtype: torch.dtype) -> None:
        self.dtype = dtype

    def loss(self, batch: PairBatch) -> Tensor:
        sources, targets = batch.sources, batch.targets
        with torch.autocast(sources.ids.device.type, self.dtype, self.dtype != torch.float32):
            # What follows a target needs no mask: no real position sees it.
            logits = self.stock(
                **_inputs(sources), decoder_input_ids=targets.padded(targets.ids), use_cache=False
            ).logits
        return F.cross_entropy(logits[targets.mask()].float(), batch.labels)

    def encode(self, sources: Packed, beam: int, graphs: bool = False) -> "_Decoding":
        return _Decoding(cast(self.stock, self.dtype), sources, beam)

    def decoding_bytes(self, source_length: int, steps: int, beam: int) -> int:
        """Returns the memory that one search can take. Each hypothesis has its own copy of the source's keys."""
        layers = getattr(self.stock.config.get_text_config(decoder=True), "num_hidden_layers", _MOST_DECODER_LAYERS)
        return decoding_bytes(
            layers, self.stock.get_input_embeddings().weight, self.dtype, source_length * beam, steps, beam
        )


def _inputs(sources: Packed) -> dict[str, Tensor]:
    return {"input_ids": sources.padded(sources.ids), "attention_mask": sources.mask().long()}


class _Decoding:
    def __init__(self, stock: Any, sources: Packed, beam: int) -> None:
        inputs = _inputs(sources)
        self.stock, self.cache = stock, EncoderDecoderCache(DynamicCache(), DynamicCache())
        self.memory = stock.get_encoder()(**inputs)[0].repeat_interleave(beam, 0)
        self.mask = inputs["attention_mask"].repeat_interleave(beam, 0)

    def step(self, tokens: Tensor) -> Tensor:
        output = self.stock(
            encoder_outputs=BaseModelOutput(self.memory),
            attention_mask=self.mask,
            decoder_input_ids=tokens[:, None],
            past_key_values=self.cache,
            use_cache=True,
        )
        return output.logits[:, -1]

    def reorder(self, parents: Tensor, kept: Tensor | None) -> None:
        rows = parent_rows(parents, kept)
        self.cache.self_attention_cache.reorder_cache(rows)
        if kept is not None:  # Otherwise a hypothesis and its parent have the same source.
            self.cache.cross_attention_cache.reorder_cache(rows)
            self.memory, self.mask = self.memory[rows], self.mask[rows]
