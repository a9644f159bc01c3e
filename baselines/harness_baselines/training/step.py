"""One optimiser step. On a GPU its forward and backward passes are replayed from a CUDA graph."""

from collections.abc import Hashable
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map_only

from harness_baselines.modeling.hardware import Hardware


def moved(batch: Any, device: torch.device) -> Any:
    return tree_map_only(Tensor, lambda tensor: tensor.to(device), batch)


class Stepper:
    def __init__(self, model: Any, hardware: Hardware) -> None:
        model.encoder.compute_in(hardware.dtype)
        self.model = model.to(hardware.device)
        self.hardware = hardware
        self.weights: dict[str, Tensor] = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self.optimizer = torch.optim.AdamW(self.weights.values(), weight_decay=0, fused=True)
        self.scaler = torch.amp.GradScaler(hardware.device.type, enabled=hardware.dtype == torch.float16)
        self._graphs: dict[Hashable, tuple[torch.cuda.CUDAGraph, Any, Tensor]] = {}
        if hardware.graphs:
            self._stream, self._memory = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
            for weight in self.weights.values():
                weight.grad = torch.zeros_like(weight)  # Every graph writes its gradients to these.

    def __call__(self, batch: Any, learning_rate: float) -> Tensor:
        """Gives the loss without waiting for the device."""
        if self.hardware.graphs:
            loss = self._replay(batch)
        else:
            loss, gradients = self._differentiate(moved(batch, self.hardware.device))
            for weight, gradient in zip(self.weights.values(), gradients, strict=True):
                weight.grad = gradient.contiguous()  # The fused optimiser reads gradients in the weights' layout.
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return loss

    def _differentiate(self, batch: Any) -> tuple[Tensor, tuple[Tensor, ...]]:
        loss = self.model.loss(batch)
        return loss.detach(), torch.autograd.grad(self.scaler.scale(loss), list(self.weights.values()))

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
        return loss.clone()

    def _capture(self, batch: Any) -> tuple[torch.cuda.CUDAGraph, Any, Tensor]:
        # Nothing can be compiled under capture, so the first batch runs once beforehand. Later shapes reuse its
        # kernels: running them too would hold a second set of activations beside the graphs' memory.
        if not self._graphs:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._differentiate(batch)
        graph = torch.cuda.CUDAGraph()
        with torch.compiler.set_stance("eager_on_recompile"), torch.cuda.graph(graph, self._memory, self._stream):
            loss, gradients = self._differentiate(batch)
            buffers: list[Any] = [weight.grad for weight in self.weights.values()]
            torch._foreach_copy_(buffers, [gradient.contiguous() for gradient in gradients])
        return graph, tree_leaves(batch), loss
