"""Bottleneck adapters, and their fusion computed in the bottleneck."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from harness_baselines.modeling.ops import Affine, dropout, linear


class Bottleneck(NamedTuple):
    down: Any
    up: Any


def adapt(h: Tensor, adapter: Bottleneck) -> Tensor:
    return linear(linear(h, adapter.down).relu(), adapter.up)


class FoldedFusion(NamedTuple):
    """Several adapters and their fusion as three matrices, each [adapters * units, hidden]."""

    adapters: int
    down: Affine
    probes: Affine
    """Its output times an adapter's units, summed, is that adapter's attention logit."""
    values: Tensor


def fold(adapters: Sequence[Bottleneck], fusion: Any, dtype: torch.dtype, scale: float = 1) -> FoldedFusion:
    """Folds the fusion's W_Q, W_K and W_V into the adapters, so that no token goes through a full-width product.

    An adapter's output is u_i = U_i a_i, where a_i is its narrow bottleneck with constant units added for the
    biases. Keys and values are linear in a_i. The attention logits are multiplied by `scale`.
    """
    downs, ups = zip(*adapters, strict=True)
    bottleneck = ups[0].weight.shape[1]
    constants = 2 + -(bottleneck + 2) % 8  # The first carries U_i's bias, the last b_K; the rest align the width.
    units = (len(adapters), bottleneck + constants)

    down = F.pad(torch.stack([each.weight for each in downs]), (0, 0, 0, constants)).flatten(0, 1)
    down_bias = F.pad(torch.stack([each.bias for each in downs]), (0, constants), value=1).flatten()
    up = torch.stack([torch.cat([each.weight.T, each.bias[None]]) for each in ups])
    up = F.pad(up, (0, 0, 0, constants - 1)).flatten(0, 1).to(dtype)
    keys = F.linear(up, fusion.key.weight.to(dtype)).unflatten(0, units)
    keys = (keys + _key_unit(units[1], up.device)[:, None] * fusion.key.bias.to(dtype)).flatten(0, 1) * scale
    probes = Affine(keys @ fusion.query.weight.to(dtype), (keys * fusion.query.bias).sum(1))
    return FoldedFusion(len(adapters), Affine(down, down_bias), probes, F.linear(up, fusion.value.weight.to(dtype)))


def fuse(h: Tensor, fusion: FoldedFusion, muted: Tensor | None, zero: bool, p: float) -> tuple[Tensor, Tensor]:
    """sum_i softmax_i(q . k_i) v_i and that softmax, for h of [tokens, hidden] and `muted` of [tokens, adapters].

    A muted adapter leaves the softmax or, with `zero`, stays in it with u_i = 0.
    """
    a = linear(h, fusion.down).relu().unflatten(1, (fusion.adapters, -1))  # [tokens, adapters, units]
    if muted is not None and zero:
        a = a * (~muted[:, :, None] | _key_unit(a.shape[2], a.device))
    logits = dropout((linear(h, fusion.probes).view_as(a).float() * a).sum(2), p)  # [tokens, adapters]
    if muted is not None and not zero:
        logits = logits.masked_fill(muted, -torch.inf)  # After dropout, which would turn -inf into NaN.
    weights = logits.softmax(1)
    return (a * weights[:, :, None].to(h.dtype)).flatten(1) @ fusion.values, weights


def _key_unit(units: int, device: torch.device) -> Tensor:
    return torch.arange(units, device=device) == units - 1
