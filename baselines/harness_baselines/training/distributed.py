"""The processes that `torchrun` started, and the devices that a machine has."""

import atexit
import os
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from harness.core import HarnessError
from harness.support.process_group import ProcessGroup
from harness_baselines.modeling.hardware import has_gpu

_PATIENCE = timedelta(days=30)
"""The leader may wait for another command to train a stage. The launcher ends the others when one of them dies."""


@cache
def join() -> ProcessGroup:
    backend = "gloo"
    if count := _gpu_count():
        if (place := int(os.environ["LOCAL_RANK"])) >= count:
            raise HarnessError(f"Each process needs a GPU of its own, and this machine has {count}.")
        torch.cuda.set_device(place)
        backend = "cpu:gloo,cuda:nccl"
    if not dist.is_initialized():
        dist.init_process_group(backend, timeout=_PATIENCE)
        if not count:  # With NCCL, a process that has failed would wait there for the others.
            atexit.register(dist.destroy_process_group)
    return ProcessGroup(dist.get_rank(), dist.get_world_size(), _gathered)


def _gathered(value: Any) -> list[Any]:
    values = [None] * dist.get_world_size()
    dist.all_gather_object(values, value)
    return values


def add_up(tensors: Sequence[Tensor]) -> None:
    """Replaces each tensor by its sum over the processes, in one message."""
    flat = torch.cat([tensor.flatten() for tensor in tensors])
    dist.all_reduce(flat)
    parts = flat.split([tensor.numel() for tensor in tensors])
    torch._foreach_copy_(list(tensors), [part.view_as(tensor) for part, tensor in zip(parts, tensors, strict=True)])


def _gpu_count() -> int:
    return torch.cuda.device_count() if has_gpu() else 0


def visible_gpus() -> list[str]:
    """Returns each GPU as CUDA_VISIBLE_DEVICES would name it."""
    count, chosen = _gpu_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
    return chosen.split(",")[:count] if chosen else list(map(str, range(count)))
