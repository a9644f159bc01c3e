"""Attention over packed sequences, and over the stores of an incremental decoder."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from harness_baselines.modeling.hardware import has_flash_attention
from harness_baselines.modeling.ops import dropout
from harness_baselines.modeling.packing import Packed

_SMALL_ATTENTION = 2**21
"""Multiplications a sequence, below which padding costs a CPU less than a loop over the sequences does."""
# Not cuDNN: it plans anew for each shape.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def attention(q: Tensor, k: Tensor, v: Tensor, queries: Packed, keys: Packed, p: float, causal: bool = False) -> Tensor:
    """Each sequence of `queries` attends to its own in `keys`. [tokens, heads, size] to [tokens, hidden]."""
    if (groups := q.shape[1] // k.shape[1]) > 1:  # Query heads that share a key head.
        k, v = (each[:, :, None].expand(-1, -1, groups, -1).flatten(1, 2) for each in (k, v))
    shape = queries.offsets, keys.offsets, queries.longest, keys.longest
    if not q.is_cuda and queries.longest * keys.longest * q[0].numel() <= _SMALL_ATTENTION:
        attended = _attend_padded(q, k, v, queries, keys, p, causal)
    elif not q.is_cuda:
        parts = zip(queries.split(q.float()), keys.split(k.float()), keys.split(v.float()), strict=True)
        attended = torch.cat([_attend(*part, p, causal) for part in parts]).to(q.dtype)
    elif q.dtype != torch.float32 and has_flash_attention(q.device):
        attended = torch.ops.aten._flash_attention_forward(q, k, v, *shape, p, causal, False)[0]
    else:
        arguments = q[None], k[None], v[None], None, *shape, p, int(causal), torch.is_grad_enabled()
        attended = torch.ops.aten._efficient_attention_forward(*arguments)[0].squeeze(0)
    return attended.flatten(1)


def _attend(q: Tensor, k: Tensor, v: Tensor, p: float, causal: bool) -> Tensor:
    scores = (q * q.shape[-1] ** -0.5).transpose(0, 1) @ k.permute(1, 2, 0)  # [heads, queries, keys]
    if causal:
        scores = scores + scores.new_full(scores.shape[1:], -torch.inf).triu(1)
    return (dropout(scores.softmax(-1), p) @ v.transpose(0, 1)).transpose(0, 1)


def _attend_padded(q: Tensor, k: Tensor, v: Tensor, queries: Packed, keys: Packed, p: float, causal: bool) -> Tensor:
    q_, k_, v_ = (each.padded(x.float()).transpose(1, 2) for each, x in ((queries, q), (keys, k), (keys, v)))
    attended = F.scaled_dot_product_attention(q_, k_, v_, None if causal else keys.mask()[:, None, None], p, causal)
    return attended.transpose(1, 2).flatten(0, 1).index_select(0, queries.mask().flatten().nonzero()[:, 0]).to(q.dtype)


def stored_attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Tensor:
    """A few queries on many keys, each [examples, heads, count, size]."""
    if q.is_cuda:
        with sdpa_kernel(_KERNELS):
            return F.scaled_dot_product_attention(q, k, v, mask)
    # The CPU's fused kernel takes three times as long for so few queries.
    return torch.where(mask, (q * q.shape[-1] ** -0.5) @ k.mT, -torch.inf).softmax(-1) @ v
