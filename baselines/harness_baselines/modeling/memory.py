"""An estimate of the memory that training a decoder-only model takes, by which its micro-batches are sized."""

from typing import Any

from harness_baselines.modeling.causal import CausalBatch, CausalLM
from harness_baselines.modeling.hardware import Hardware

_FP32 = 4
_COPIES_OF_A_TRAINED_WEIGHT = 6
"""In fp32: itself, its gradient, a micro-batch's part of that, AdamW's two moments, and a cast or folded form."""
_COPIES_OF_THE_LOGITS = 4
_SHARE_OF_MEMORY = 0.6
"""The rest is for the allocator's slack, and for validation's search beside the CUDA graphs' memory."""


def fits(model: Any, hardware: Hardware, batch: Any) -> bool:
    """The other models are small enough for their presets' micro-batches."""
    if not isinstance(model, CausalLM):
        return True
    return weight_bytes(model) + activation_bytes(model, batch, hardware.on_gpu) <= _SHARE_OF_MEMORY * hardware.memory


def weight_bytes(model: CausalLM) -> int:
    """Returns the memory of the weights and of the optimiser's state."""
    return sum(each.nbytes * (_COPIES_OF_A_TRAINED_WEIGHT if each.requires_grad else 1) for each in model.parameters())


def activation_bytes(model: CausalLM, batch: CausalBatch, on_gpu: bool) -> int:
    """What the forward pass keeps for the backward pass, and the logits. Compiled layers keep less."""
    hidden, heads, itemsize = model.config.hidden_size, model.heads[0], model.dtype.itemsize
    norms = 4 * hidden * _FP32
    mlp = 3 * model.config.intermediate_size * itemsize
    adapters = 4 * hidden * itemsize + 4 * model.adapted.units * _FP32
    attention = 4 * heads * model.head_size * itemsize
    if not on_gpu:  # There it is computed in fp32, and its weights are kept.
        attention = heads * (4 * model.head_size + batch.sources.longest) * _FP32
    layers = len(model.layers) * (norms + mlp + adapters + attention)
    logits = _COPIES_OF_THE_LOGITS * len(model.head.weight) * _FP32
    return len(batch.sources.ids) * layers + len(batch.labels) * logits
