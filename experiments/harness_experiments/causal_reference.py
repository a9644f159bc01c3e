"""A stock decoder-only model, with adapters, their fusion or LoRA applied by hooks and by their definitions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from harness_baselines.modeling.output import IGNORED
from harness_experiments import reference


def adapted(model: Any, adapters: Sequence[str], reduction_factor: int = 16) -> Any:
    """One name gives an adapter, or LoRA if it is `lora`; several give their fusion."""
    for name in adapters:
        model.adapted.add_lora(name, 8, 16) if name == "lora" else model.adapted.add_adapter(name, reduction_factor)
    if len(adapters) > 1:
        model.adapted.add_fusion()
        model.adapted.train_only("fusion")
    return model


def padded(sources: Any, targets: Any) -> tuple[Tensor, Tensor]:
    """Ids and labels. Each target continues its source, and its first token is part of the prompt."""
    pairs = list(zip(sources, targets, strict=True))
    labels = [torch.tensor([IGNORED] * (len(source) + 1) + list(target[1:])) for source, target in pairs]
    ids = reference.pad([np.concatenate(pair) for pair in pairs])
    return ids, nn.utils.rnn.pad_sequence(labels, batch_first=True, padding_value=IGNORED)


class Stock(nn.Module):
    def __init__(self, model: Any, added: Any) -> None:
        super().__init__()
        self.model, self.added = model, added
        self.muted, self.zero = None, False  # [examples, adapters]
        for number, layer in enumerate(model.model.layers):
            if added.adapters == ["lora"]:
                for name, factors in added.weights[0][number].items():
                    getattr(layer.self_attn, name).register_forward_hook(partial(self._lora, factors))
            elif added.adapters:
                layer.mlp.register_forward_hook(partial(self._adapters, number))

    def loss(self, ids: Tensor, labels: Tensor) -> Tensor:
        """Padding follows every real token, so it needs no mask."""
        return self.model(ids, labels=labels, use_cache=False).loss

    def _lora(self, factors: Any, module: Any, inputs: Sequence[Any], output: Tensor) -> Tensor:
        return output + 16 / 8 * factors.lora_B(factors.lora_A(inputs[0]))

    def _adapters(self, number: int, module: Any, inputs: Sequence[Any], output: Tensor) -> Tensor:
        (h,) = inputs
        u = torch.stack([each[number].up(F.relu(each[number].down(h))) for each in self.added.weights], 2)
        if not self.added.fusion:
            return output + u[:, :, 0]
        fusion = self.added.fusion[number]
        if self.muted is not None and self.zero:
            u = u * ~self.muted[:, None, :, None]
        logits = (fusion.query(h)[:, :, None] * fusion.key(u)).sum(3) / h.shape[2] ** 0.5
        if self.muted is not None and not self.zero:
            logits = logits.masked_fill(self.muted[:, None], -torch.inf)
        return output + (logits.softmax(2)[..., None] * fusion.value(u)).sum(2)
