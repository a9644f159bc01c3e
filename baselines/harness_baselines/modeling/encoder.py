"""A packed forward pass over a stock RoBERTa's parameters, with its adapters and their fusion."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import adapters
import torch
import torch.nn.functional as F
from adapters.composition import Fuse
from safetensors.torch import load, save_file
from torch import Tensor, nn

from harness_baselines.modeling.attention import attention
from harness_baselines.modeling.fusion import Bottleneck, adapt, fold, fuse
from harness_baselines.modeling.ops import Affine, dropout, fused, linear, norm, stacked
from harness_baselines.modeling.packing import Packed


class EncoderLayer(NamedTuple):
    """A layer's leaf modules. `adapters` gives each layer a class of its own, and each would be compiled anew."""

    heads: int
    own: Affine  # Queries, keys and values, stacked.
    attention_output: nn.Module
    attention_norm: nn.Module
    expand: nn.Module
    contract: nn.Module
    output_norm: nn.Module
    activation: Callable[[Tensor], Tensor] = F.gelu
    adapters: Sequence[Bottleneck] = ()
    fusion: nn.Module | None = None
    fusion_weights: list[Tensor] | None = None
    """If given, the fusion's are added to it."""
    low_rank: tuple[Tensor, Tensor] | None = None
    """LoRA's two factors of an update to `own`. Merged into it, a small update would be lost to half precision."""


def encode(
    layers: Iterable[EncoderLayer],
    x: Tensor,
    sequences: Packed,
    rates: tuple[float, float],
    muted: Tensor | None = None,
    zero: bool = False,
) -> Tensor:
    """Returns [tokens, hidden]. `rates` are the dropout of states and attention; `muted` is [tokens, adapters]."""
    for layer in layers:
        own = linear(x, layer.own)
        if layer.low_rank:
            down, up = (factor.to(x.dtype) for factor in layer.low_rank)
            own = own.addmm(x @ down.T, up.T)
        q, k, v = own.unflatten(1, (3, layer.heads, -1)).unbind(1)
        x = _after_attention(attention(q, k, v, sequences, sequences, rates[1]), x, layer, muted, zero, rates)
    return x


class Encoder(nn.Module):
    """With one adapter, that adapter is active; with several, their fusion."""

    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.stock = stock
        self.adapters: list[str] = []
        self.dtype = torch.float32

    @property
    def fusion_name(self) -> str | None:
        return ",".join(self.adapters) if len(self.adapters) > 1 else None

    @property
    def word_embeddings(self) -> Tensor:
        return self.stock.embeddings.word_embeddings.weight

    def add_adapter(self, name: str, reduction_factor: int) -> None:
        self._with_adapters().add_adapter(name, adapters.SeqBnConfig(reduction_factor=reduction_factor))
        self.adapters.append(name)

    def add_lora(self, name: str, rank: int, alpha: int) -> None:
        self._with_adapters().add_adapter(name, adapters.LoRAConfig(r=rank, alpha=alpha, attn_matrices=["q", "v"]))
        self.adapters.append(name)

    def load_adapter(self, folder: Path) -> None:
        self.adapters.append(self._with_adapters().load_adapter(str(folder), use_safetensors=True))

    def add_fusion(self) -> None:
        self.stock.add_adapter_fusion(Fuse(*self.adapters), "dynamic")

    def save_adapters(self, folder: Path) -> None:
        """Writes `adapters/NAME` and `fusion` in the library's format."""
        (folder / "adapters").mkdir(exist_ok=True)
        for name in self.adapters:
            self.stock.save_adapter(str(folder / "adapters" / name), name, use_safetensors=True)
        if self.fusion_name:
            self.stock.save_adapter_fusion(str(folder / "fusion"), self.adapters, use_safetensors=True)
            # A model with a head silently ignores a fusion saved from a bare encoder. With the prefix, both load it.
            (path,) = (folder / "fusion").glob("*.safetensors")
            weights = load(path.read_bytes())
            save_file({f"{self.stock.base_model_prefix}.{name}": weight for name, weight in weights.items()}, path)

    def load_adapters(self, folder: Path, names: Sequence[str]) -> None:
        for name in names:
            self.load_adapter(folder / "adapters" / name)
        if self.fusion_name:
            self.stock.load_adapter_fusion(str(folder / "fusion"), use_safetensors=True)

    def _with_adapters(self) -> Any:
        if not self.adapters:
            adapters.init(self.stock)
        return self.stock

    def train_only(self, part: str) -> None:
        """Freezes all but the `adapter`, the `lora`, the `fusion` or, for `encoder`, nothing."""
        marker = {"encoder": "", "adapter": ".adapters.", "lora": ".loras.", "fusion": ".adapter_fusion_layer."}[part]
        for name, parameter in self.stock.named_parameters():
            parameter.requires_grad_(marker in name)

    def compute_in(self, dtype: torch.dtype) -> None:
        """Frozen backbone matrices are never saved again, so they are cast once instead of at each use."""
        self.dtype = dtype
        for name, parameter in self.stock.named_parameters():
            if not parameter.requires_grad and parameter.ndim == 2 and "adapter" not in name and "lora" not in name:
                parameter.data = parameter.data.to(dtype)

    def embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        tables = self.stock.embeddings
        x = F.embedding(ids, self.word_embeddings).float() + tables.token_type_embeddings.weight[0]
        x = x + tables.position_embeddings(positions + tables.padding_idx + 1)
        return dropout(norm(x, tables.LayerNorm).to(self.dtype), tables.dropout.p * self.training)

    def forward(self, sequences: Packed, muted: Tensor | None = None, zero: bool = False) -> Tensor:
        config = self.stock.config
        rates = config.hidden_dropout_prob * self.training, config.attention_probs_dropout_prob * self.training
        x = self.embed(sequences.ids, sequences.positions)
        return encode(map(self._layer, self.stock.encoder.layer), x, sequences, rates, muted, zero)

    def fusion_weights(self, sequences: Packed) -> Tensor:
        """Returns the weights as [layers, tokens, adapters], with nothing muted."""
        weights: list[Tensor] = []
        layers = (self._layer(layer)._replace(fusion_weights=weights) for layer in self.stock.encoder.layer)
        encode(layers, self.embed(sequences.ids, sequences.positions), sequences, (0, 0))
        return torch.stack(weights)

    def _layer(self, layer: Any) -> EncoderLayer:
        own = layer.attention.self
        adapters = [layer.output.adapters[name] for name in self.adapters if name in layer.output.adapters]
        return EncoderLayer(
            own.num_attention_heads,
            stacked(own.query, own.key, own.value),
            layer.attention.output.dense,
            layer.attention.output.LayerNorm,
            layer.intermediate.dense,
            layer.output.dense,
            layer.output.LayerNorm,
            adapters=[Bottleneck(each.adapter_down[0], each.adapter_up) for each in adapters],
            fusion=layer.output.adapter_fusion_layer[self.fusion_name] if self.fusion_name else None,
            low_rank=_low_rank(own) if getattr(own.query, "loras", None) else None,
        )


def _low_rank(own: Any) -> tuple[Tensor, Tensor]:
    """Returns the factors, [2 * rank, hidden] and [3 * hidden, 2 * rank]. The keys have no update."""
    (query,), (value,) = own.query.loras.values(), own.value.loras.values()
    up = torch.block_diag(query.lora_B, query.lora_B[:, :0], value.lora_B) * query.scaling
    return torch.cat([query.lora_A, value.lora_A]), up


@fused
def _after_attention(
    attended: Tensor, x: Tensor, layer: EncoderLayer, muted: Tensor | None, zero: bool, rates: tuple[float, float]
) -> Tensor:
    p, attention_p = rates
    x = norm(x + dropout(linear(attended, layer.attention_output), p), layer.attention_norm)
    x = x + dropout(linear(layer.activation(linear(x, layer.expand)), layer.contract), p)
    h = norm(x, layer.output_norm)
    if layer.fusion is not None:
        mixed, weights = fuse(h, fold(layer.adapters, layer.fusion, h.dtype), muted, zero, attention_p)
        if layer.fusion_weights is not None:
            layer.fusion_weights.append(weights)
        return norm(x + mixed, layer.output_norm)
    return norm(x + adapt(h, layer.adapters[0]), layer.output_norm) if layer.adapters else h
