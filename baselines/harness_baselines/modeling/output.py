"""The output projection, and the loss on its logits."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from harness_baselines.modeling.ops import Affine, linear

IGNORED = -100
_CACHED_LOGITS = 2**20


def vocabulary(embeddings: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Affine:
    """The output projection, with impossible tokens added up to a multiple of 64 so that products are aligned."""
    extra = -len(embeddings) % 64
    if bias is None and not extra:
        return Affine(embeddings.to(dtype), None)
    bias = embeddings.new_zeros(len(embeddings)) if bias is None else bias
    return Affine(F.pad(embeddings.to(dtype), (0, 0, 0, extra)), F.pad(bias.to(dtype), (0, extra), value=-torch.inf))


def cross_entropy(x: Tensor, embeddings: Tensor, bias: Tensor | None, labels: Tensor, smoothing: float = 0) -> Tensor:
    """Projects `x` to logits, and returns the mean loss over labels that are not IGNORED."""
    logits = linear(x, vocabulary(embeddings, bias, x.dtype))
    if logits.is_cuda or logits.numel() <= _CACHED_LOGITS or not logits.requires_grad:
        return _part_of_loss(logits, labels, labels, len(embeddings), smoothing)
    return _InParts.apply(logits, labels, len(embeddings), smoothing)


def _part_of_loss(logits: Tensor, own: Tensor, labels: Tensor, size: int, smoothing: float) -> Tensor:
    real = logits[:, :size] if smoothing else logits  # Smoothing must give no share to the impossible tokens.
    total = F.cross_entropy(real.float(), own, ignore_index=IGNORED, reduction="sum", label_smoothing=smoothing)
    return total / (labels != IGNORED).sum()


class _InParts(torch.autograd.Function):
    """A few rows at a time stay in a CPU's cache, and their gradient takes their place, so nothing large is made."""

    @staticmethod
    def forward(context: Any, logits: Tensor, labels: Tensor, size: int, smoothing: float) -> Tensor:
        context.gradient = logits.detach()
        rows, losses = max(1, _CACHED_LOGITS // size), []
        for some, own in zip(context.gradient.split(rows), labels.split(rows), strict=True):
            with torch.enable_grad():
                losses.append(_part_of_loss(leaf := some.detach().requires_grad_(), own, labels, size, smoothing))
                (gradient,) = torch.autograd.grad(losses[-1], leaf)
            some.copy_(gradient)
        return torch.stack(losses).sum()

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return vars(context).pop("gradient").mul_(outer[0]), None, None, None
