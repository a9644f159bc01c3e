"""A frozen decoder-only model of the Llama or Qwen family, packed, with the weights that adapt it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import psutil
import torch
from torch import Tensor, nn

from harness_baselines.modeling.attention import attention
from harness_baselines.modeling.causal_adapters import CausalAdapters
from harness_baselines.modeling.causal_layers import Attend, CausalLayer, rms_norm, transform
from harness_baselines.modeling.incremental import CachedDecoding
from harness_baselines.modeling.ops import fused, linear, prepacked
from harness_baselines.modeling.output import cross_entropy, vocabulary
from harness_baselines.modeling.packing import Packed, shared_prefixes

_MATRICES = ("own", "attention_output", "expand", "contract")
_PROMPT_TOKENS = {"cpu": 1024, "cuda": 8192}
"""How many are read at once. On a CPU, more would fall out of its cache."""


class CausalBatch(NamedTuple):
    sources: Packed  # Each prompt, followed by its answer without the end token.
    chosen: Tensor  # [labels], the tokens that predict an answer's
    labels: Tensor
    muted: Tensor | None = None  # [tokens, adapters]
    zero: bool = False


class CausalLM(nn.Module):
    packed = True

    def __init__(self, stock: Any, dropout: float = 0, label_smoothing: float = 0) -> None:
        """Takes over the stock model's weights."""
        super().__init__()
        body = stock.requires_grad_(False).model
        self.config, self.dtype = stock.config, torch.float32
        self.rate, self.label_smoothing = dropout, label_smoothing
        self.embeddings, self.rotary, self.norm, self.head = (
            body.embed_tokens,
            body.rotary_emb,
            body.norm,
            stock.lm_head,
        )
        self.layers: Any = nn.ModuleList(map(_frozen_layer, body.layers))
        self.heads, self.head_size = (
            (self.config.num_attention_heads, self.config.num_key_value_heads),
            body.layers[0].self_attn.head_dim,
        )
        widths = (heads * self.head_size for heads in self.heads)
        self.adapted = CausalAdapters(len(self.layers), self.config.hidden_size, *widths)
        self._for_few_rows: tuple[list[dict[str, Any]], Any] | None = None

    def compute_in(self, dtype: torch.dtype) -> None:
        """The backbone is never saved again, so it is cast once instead of at each use."""
        self.dtype, self._for_few_rows = dtype, None
        for part in (self.embeddings, self.layers, self.head):
            part.to(dtype)

    def loss(self, batch: CausalBatch) -> Tensor:
        attend = partial(_attend_packed, batch.sources)
        x = self.states(self._layers(), batch.sources.ids, batch.sources.positions, attend, batch.chosen, *batch[3:])
        return _loss(x, batch.labels, self.head, self.label_smoothing * self.training)

    def read(self, sources: Packed) -> Tensor:
        """The last states, [tokens, hidden]."""
        return self.states(self._layers(), sources.ids, sources.positions, partial(_attend_packed, sources))

    def fusion_weights(self, sequences: Packed) -> Tensor:
        """Returns the weights as [layers, tokens, adapters], with nothing muted."""
        weights: list[Tensor] = []
        layers = [layer._replace(fusion_weights=weights) for layer in self._layers()]
        self.states(layers, sequences.ids, sequences.positions, partial(_attend_packed, sequences))
        return torch.stack(weights)

    def states(
        self, layers: Sequence[CausalLayer], ids: Tensor, positions: Tensor, attend: Attend, *more: Any
    ) -> Tensor:
        """`transform`, from the tokens to the last norm."""
        x = self.embeddings(ids).to(self.dtype)
        cos, sin = self.rotary(x, positions[None])
        x = transform(layers, x.float(), (cos.transpose(0, 1), sin.transpose(0, 1)), attend, *more)
        return rms_norm(x, self.norm).to(self.dtype)

    def encode(self, sources: Packed, beam: int, graphs: bool = False) -> "PromptedDecoding":
        """Reads the prompts, each without its last token, which starts the search."""
        layers, (matrices, head) = self._layers(), self._prepacked()
        shape = 2, len(sources.offsets) - 1, self.heads[1], sources.longest, self.head_size
        past = [sources.ids.new_zeros(shape, dtype=self.dtype) for _ in layers]
        prompts = [ids.numpy() for ids in sources.split(sources.ids.cpu())]
        for rows in _runs(prompts, _PROMPT_TOKENS[sources.ids.device.type]):
            self._prefill(layers, prompts[rows], [keys[:, rows] for keys in past])
        stepping = [layer._replace(**own) for layer, own in zip(layers, matrices, strict=True)]
        return PromptedDecoding(
            partial(self.states, stepping), past, sources, partial(linear, module=head), beam, graphs
        )

    def decoding_bytes(self, source_length: int, steps: int, beam: int) -> int:
        """The most memory that searching for one example can take."""
        keys = 2 * (len(self.layers) + 1) * self.heads[1] * self.head_size * (source_length + steps * beam)
        return keys * self.dtype.itemsize + 12 * beam * len(self.head.weight)

    def _layers(self) -> list[CausalLayer]:
        return [
            CausalLayer(
                self.heads, **layer, **self.adapted.of_layer(number, self.dtype), dropout=self.rate * self.training
            )
            for number, layer in enumerate(self.layers)
        ]

    def _prefill(self, layers: Sequence[CausalLayer], prompts: Sequence[np.ndarray], past: Sequence[Tensor]) -> None:
        """Fills `past`. What a prompt shares with the one before, such as an instruction, is computed once."""
        packed = Packed.of(prompts).to(past[0].device)
        distinct, copies = (torch.from_numpy(rows).to(past[0].device) for rows in shared_prefixes(prompts))

        def attend(number: int, *qkv: Tensor) -> Tensor:
            q, k, v = (each.index_select(0, copies) for each in qkv)
            for store, each in zip(past[number], (k, v), strict=True):
                store[:, :, : packed.longest] = packed.padded(each).transpose(1, 2)
            return _attend_packed(packed, number, q, k, v).index_select(0, distinct)

        if len(distinct):
            self.states(layers, packed.ids[distinct], packed.positions[distinct], attend, distinct[:1])

    def _prepacked(self) -> tuple[list[dict[str, Any]], Any]:
        """Returns the matrices and the head, packed for decoding. That is a copy, so a large model goes without."""
        if self._for_few_rows is None:
            small = 4 * sum(weight.nbytes for weight in self.parameters()) < psutil.virtual_memory().total
            packing = prepacked if small else lambda module: module
            matrices = [{name: packing(layer[name]) for name in _MATRICES} for layer in self.layers]
            self._for_few_rows = matrices, packing(vocabulary(self.head.weight, None, self.dtype))
        return self._for_few_rows


class PromptedDecoding(CachedDecoding):
    def __init__(
        self,
        forward: Callable[[Tensor, Tensor, Attend], Tensor],
        past: list[Tensor],
        prompts: Packed,
        head: Callable[[Tensor], Tensor],
        beam: int,
        graphs: bool,
    ) -> None:
        super().__init__(past, prompts.mask(), head, beam, graphs)
        self.forward, self.prompt_lengths = forward, prompts.offsets.diff()

    def states(self, slots: Tensor) -> Tensor:
        positions = (self.prompt_lengths + self.position)[:, None].expand_as(self.tokens).flatten()
        return self.forward(
            self.tokens.flatten(), positions, lambda number, *qkv: self.attend_self(self.past[number], slots, *qkv)
        )

    def keep(self, examples: Tensor) -> None:
        self.prompt_lengths = self.prompt_lengths[examples]


def _attend_packed(sequences: Packed, number: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return attention(q, k, v, sequences, sequences, 0, causal=True)


def _runs(sequences: Sequence[np.ndarray], tokens: int) -> Iterator[slice]:
    """Consecutive sequences, each time until they have this many tokens."""
    first = total = 0
    for end, sequence in enumerate(sequences, 1):
        total += len(sequence)
        if total >= tokens or end == len(sequences):
            yield slice(first, end)
            first, total = end, 0


def _frozen_layer(layer: Any) -> nn.ModuleDict:
    own, mlp = layer.self_attn, layer.mlp
    return nn.ModuleDict(
        {
            "attention_norm": layer.input_layernorm,
            "own": _merged(own.q_proj, own.k_proj, own.v_proj),
            "head_norms": nn.ModuleList([own.q_norm, own.k_norm] if hasattr(own, "q_norm") else []),
            "attention_output": own.o_proj,
            "mlp_norm": layer.post_attention_layernorm,
            "expand": _merged(mlp.gate_proj, mlp.up_proj),
            "contract": mlp.down_proj,
        }
    )


def _merged(*parts: Any) -> nn.Module:
    """Several frozen projections of one input as one. The parts become views of it, so no weight is held twice."""
    merged = nn.Linear(parts[0].in_features, sum(part.out_features for part in parts), False, "meta")
    for name in ("weight", "bias") if parts[0].bias is not None else ("weight",):
        whole = torch.cat([getattr(part, name) for part in parts])
        setattr(merged, name, nn.Parameter(whole, requires_grad=False))
        for part, view in zip(parts, whole.split([part.out_features for part in parts]), strict=True):
            getattr(part, name).data = view
    return merged


@fused
def _loss(x: Tensor, labels: Tensor, head: Any, smoothing: float) -> Tensor:
    return cross_entropy(x, head.weight, None, labels, smoothing)
