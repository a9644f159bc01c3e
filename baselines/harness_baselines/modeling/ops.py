"""The operations that packed models are made of. Weights are read from stock modules, in the activations' dtype."""

import copy
import typing
import warnings
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, NamedTuple, TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from harness_baselines.modeling.hardware import can_compile, has_onednn

_LARGE_WEIGHT = 2**17
_TYPICAL_ROWS = 32

Block = TypeVar("Block", bound=Callable[..., Any])


def fused(block: Block) -> Block:
    """Compiles a block for training on a GPU, once for all layers and token counts."""

    @cache
    def compiled() -> Callable[..., Any]:
        torch._dynamo.config.recompile_limit = 64  # One process trains several kinds of stage.
        warnings.filterwarnings("ignore", module="torch._inductor")  # Advice for the code's authors, not its users.
        return torch.compile(block)

    @wraps(block)
    def call(x: Tensor, *arguments: Any) -> Any:
        if torch.compiler.is_compiling() or not (torch.is_grad_enabled() and can_compile(x.device)):
            return block(x, *arguments)
        for argument in (x, *arguments):
            if isinstance(argument, Tensor):
                torch._dynamo.maybe_mark_dynamic(argument, 0)
        return compiled()(x, *arguments)

    return typing.cast(Block, call)


class Affine(NamedTuple):
    weight: Tensor
    bias: Tensor | None


def stacked(*modules: Any) -> Affine:
    """Several projections of one input as one product."""
    return Affine(torch.cat([each.weight for each in modules]), torch.cat([each.bias for each in modules]))


def cast(module: nn.Module, dtype: torch.dtype) -> Any:
    """A frozen copy whose weights need no cast at each use."""
    weights = {id(weight): nn.Parameter(weight.to(dtype), requires_grad=False) for weight in module.parameters()}
    return copy.deepcopy(module, weights)


def prepacked(module: Any) -> Any:
    """Rearranges a module's weights once, which a CPU would otherwise do for each product with few rows."""
    weight = module.weight
    if weight.is_cuda or weight.numel() < _LARGE_WEIGHT or not has_onednn(weight.dtype):
        return module
    return Affine(torch.ops.mkldnn._reorder_linear_weight(weight.detach(), _TYPICAL_ROWS), module.bias)


def affine(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if x.is_cpu and weight.is_mkldnn:
        return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
    return F.linear(x, weight.to(x.dtype), None if bias is None else bias.to(x.dtype))


def linear(x: Tensor, module: Any) -> Tensor:
    return affine(x, module.weight, module.bias)


def norm(x: Tensor, module: Any) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], module.weight.to(x.dtype), module.bias.to(x.dtype), module.eps)


def dropout(x: Tensor, p: float) -> Tensor:
    if p == 0:
        return x
    if x.is_cuda:
        return F.dropout(x, p)
    # The CPU's generator is serial and costs more than the rest of a layer's elementwise work, so one 64-bit
    # draw decides four elements.
    draws = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    dropped = round(p * 2**16)
    keep = draws.view(torch.int16)[: x.numel()].view(x.shape) >= dropped - 2**15
    return x * keep.view(torch.uint8) * (2**16 / (2**16 - dropped))
