"""One optimiser step. On a GPU its forward and backward passes are replayed from a CUDA graph."""

from collections.abc import Hashable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map_only

from harness.support.process_group import SINGLE_PROCESS, ProcessGroup
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.output import IGNORED
from harness_baselines.training.distributed import add_up
from harness_baselines.training.schedule import Optimizer


def moved(batch: Any, device: torch.device) -> Any:
    return tree_map_only(Tensor, lambda tensor: tensor.to(device), batch)


class Stepper:
    def __init__(
        self, model: Any, hardware: Hardware, optimizer: Optimizer, processes: ProcessGroup = SINGLE_PROCESS
    ) -> None:
        model.compute_in(hardware.dtype)
        self.model = model.to(hardware.device)
        self.hardware, self.clip_norm, self.processes = hardware, optimizer.clip_norm, processes
        self.weights: dict[str, Tensor] = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self.optimizer = torch.optim.AdamW(
            self.weights.values(),
            betas=optimizer.betas,
            eps=optimizer.epsilon,
            weight_decay=optimizer.weight_decay,
            fused=True,
        )
        self.scaler = torch.amp.GradScaler(hardware.device.type, enabled=hardware.dtype == torch.float16)
        self._share = torch.ones((), device=hardware.device)  # The current micro-batch's part of the step's labels.
        self._gradients = [torch.zeros_like(weight) for weight in self.weights.values()]
        for weight, gradient in zip(self.weights.values(), self._gradients, strict=True):
            weight.grad = gradient
        self._graphs: dict[Hashable, tuple[torch.cuda.CUDAGraph, Any, Tensor]] = {}
        if hardware.graphs:
            self._stream, self._memory = torch.cuda.Stream(), torch.cuda.graph_pool_handle()

    def __call__(self, batches: Sequence[Any], learning_rate: float) -> Tensor:
        """Gives the mean loss over the labels of all the team's micro-batches, without waiting for the device."""
        self.optimizer.zero_grad(set_to_none=False)
        labels = [int((batch.labels != IGNORED).sum()) for batch in batches]
        total, all_labels = torch.zeros_like(self._share), sum(self.processes.concatenate(labels))
        for batch, count in zip(batches, labels, strict=True):
            self._share.fill_(count / all_labels)
            total += self._replay(batch) if self.hardware.graphs else self._add(moved(batch, self.hardware.device))
        if self.processes.size > 1:
            add_up([*self._gradients, total])
        if self.clip_norm:
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self.weights.values(), self.clip_norm)
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return total

    def is_finite(self) -> bool:
        return bool(torch.nn.utils.get_total_norm(list(self.weights.values()), torch.inf).isfinite())

    def _differentiate(self, batch: Any) -> tuple[Tensor, tuple[Tensor, ...]]:
        loss = self.model.loss(batch) * self._share
        weights = list(self.weights.values())  # A stock model may have some that its loss does not use.
        return loss.detach(), torch.autograd.grad(self.scaler.scale(loss), weights, materialize_grads=True)

    def _add(self, batch: Any) -> Tensor:
        loss, gradients = self._differentiate(batch)
        torch._foreach_add_(self._gradients, [gradient.contiguous() for gradient in gradients])
        return loss

    def _replay(self, batch: Any) -> Tensor:
        leaves = tree_leaves(batch)
        shape = tuple(leaf.shape if isinstance(leaf, Tensor) else leaf for leaf in leaves)
        if shape not in self._graphs:
            self._graphs[shape] = self._capture(moved(batch, self.hardware.device))
        graph, inputs, loss = self._graphs[shape]
        for buffer, leaf in zip(inputs, leaves, strict=True):
            if isinstance(leaf, Tensor):
                buffer.copy_(leaf.pin_memory(), non_blocking=True)
        graph.replay()
        return loss

    def _capture(self, batch: Any) -> tuple[torch.cuda.CUDAGraph, Any, Tensor]:
        # Nothing can be compiled under capture, so the first batch runs once beforehand. Later shapes reuse its
        # kernels: running them too would hold a second set of activations beside the graphs' memory.
        if not self._graphs:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._differentiate(batch)
        graph = torch.cuda.CUDAGraph()
        with torch.compiler.set_stance("eager_on_recompile"), torch.cuda.graph(graph, self._memory, self._stream):
            loss = self._add(batch)
        return graph, tree_leaves(batch), loss
