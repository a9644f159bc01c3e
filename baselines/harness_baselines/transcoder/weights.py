"""One side of an XLM transformer, under XLM's names, as the layers of the packed encoder and decoder."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from harness_baselines.modeling.decoder import DecoderLayer
from harness_baselines.modeling.encoder import EncoderLayer
from harness_baselines.modeling.ops import Affine, norm, stacked
from harness_baselines.transcoder.checkpoint import Checkpoint


class Norm(NamedTuple):
    weight: Tensor
    bias: Tensor
    eps: float


@dataclass(frozen=True)
class Embeddings:
    tokens: Tensor
    positions: Tensor
    language: Tensor
    norm: Norm

    def __call__(self, ids: Tensor, positions: Tensor) -> Tensor:
        # CodeGen lengthens a short table by repeating its last row.
        places = F.embedding(positions.clamp(max=len(self.positions) - 1), self.positions)
        return norm(F.embedding(ids, self.tokens) + places + self.language, self.norm)


class Side:
    """The encoder or the decoder for one language. Each weight's shape is checked as it is taken."""

    def __init__(
        self, checkpoint: Checkpoint, name: str, language: str, eps: float, device: torch.device, dtype: torch.dtype
    ) -> None:
        self.checkpoint, self.name, self.eps, self.device, self.dtype = checkpoint, name, eps, device, dtype
        self.language = checkpoint.language(language)
        self.state = checkpoint.weights(name, self.language)
        self.depth = len({key.split(".")[1] for key in self.state if key.startswith("attentions.")})
        self.width, self.heads = len(self._take("layer_norm_emb.weight", None)), checkpoint.params.n_heads
        self.activation: Any = F.gelu if checkpoint.params.gelu_activation else F.relu
        if not self.depth or self.width % self.heads:
            raise checkpoint.refusal(f"its {name} has {self.depth} layers of width {self.width} for {self.heads} heads")

    def embeddings(self) -> Embeddings:
        languages = self._take("lang_embeddings.weight", None, self.width)
        if self.language >= len(languages):
            raise self.checkpoint.refusal(f"its {self.name} has no embedding for language {self.language}")
        return Embeddings(
            self._take("embeddings.weight", len(self.checkpoint.tokens), self.width),
            self._take("position_embeddings.weight", None, self.width),
            languages[self.language],
            self._norm("layer_norm_emb"),
        )

    def output(self) -> Affine:
        return self._affine("pred_layer.proj", len(self.checkpoint.tokens), self.width)

    def encoder_layer(self, index: int) -> EncoderLayer:
        own, (expand, contract) = f"attentions.{index}", self._feed_forward(index)
        return EncoderLayer(
            heads=self.heads,
            own=self._projections(own, "q", "k", "v"),
            attention_output=self._projections(own, "out"),
            attention_norm=self._norm(f"layer_norm1.{index}"),
            expand=expand,
            activation=self.activation,
            contract=contract,
            output_norm=self._norm(f"layer_norm2.{index}"),
        )

    def decoder_layer(self, index: int) -> DecoderLayer:
        own, source, (expand, contract) = f"attentions.{index}", f"encoder_attn.{index}", self._feed_forward(index)
        return DecoderLayer(
            heads=self.heads,
            own=self._projections(own, "q", "k", "v"),
            own_output=self._projections(own, "out"),
            own_norm=self._norm(f"layer_norm1.{index}"),
            query=self._projections(source, "q"),
            memory=self._projections(source, "k", "v"),
            source_output=self._projections(source, "out"),
            source_norm=self._norm(f"layer_norm15.{index}"),
            expand=expand,
            activation=self.activation,
            contract=contract,
            output_norm=self._norm(f"layer_norm2.{index}"),
            dropout=0,
            activation_dropout=0,
        )

    def _feed_forward(self, index: int) -> tuple[Any, Any]:
        name, inner = f"ffns.{index}", 4 * self.width
        return self._affine(f"{name}.lin1", inner, self.width), self._affine(f"{name}.lin2", self.width, inner)

    def _projections(self, attention: str, *names: str) -> Any:
        return stacked(*(self._affine(f"{attention}.{name}_lin", self.width, self.width) for name in names))

    def _affine(self, name: str, outputs: int, inputs: int) -> Affine:
        return Affine(self._take(f"{name}.weight", outputs, inputs), self._take(f"{name}.bias", outputs))

    def _norm(self, name: str) -> Any:
        return Norm(self._take(f"{name}.weight", self.width), self._take(f"{name}.bias", self.width), self.eps)

    def _take(self, name: str, rows: int | None, *rest: int) -> Tensor:
        """Returns a weight, after checking its shape. With `rows` as None, any number will do."""
        if (weight := self.state.get(name)) is None:
            raise self.checkpoint.refusal(f"its {self.name} lacks {name}")
        if not weight.ndim or not len(weight) or weight.shape != (rows or len(weight), *rest):
            raise self.checkpoint.refusal(f"its {self.name}'s {name} has the wrong shape, {list(weight.shape)}")
        return weight.detach().to(self.device, self.dtype)
