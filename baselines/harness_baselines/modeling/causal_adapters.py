"""All that trains in a decoder-only model: bottleneck adapters and their fusion, or LoRA."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from harness_baselines.modeling.fusion import Bottleneck, fold

_WEIGHTS = "adapter_model.safetensors"
_CONFIG = "adapter_config.json"
_PEFT_NAME = "base_model.model.model.layers.{}.self_attn.{}.{}.weight"


class CausalAdapters(nn.Module):
    """With one adapter, that adapter is active; with several, their fusion. Each starts by changing nothing."""

    def __init__(self, layers: int, hidden: int, query_width: int, key_width: int) -> None:
        super().__init__()
        self.depth, self.hidden = layers, hidden
        self.widths = {"q_proj": query_width, "v_proj": key_width}
        self.adapters: list[str] = []
        self.configs: list[dict[str, Any]] = []
        self.weights: Any = nn.ModuleList()  # By adapter, and then by layer.
        self.fusion: Any = nn.ModuleList()  # By layer.

    def add_adapter(self, name: str, reduction_factor: int) -> None:
        def layer() -> nn.Module:
            width = max(1, self.hidden // reduction_factor)
            down, up = nn.Linear(self.hidden, width), nn.Linear(width, self.hidden)
            for weight in (down.bias, up.weight, up.bias):
                nn.init.zeros_(weight)
            return nn.ModuleDict({"down": down, "up": up})

        self._add(name, {"reduction_factor": reduction_factor}, [layer() for _ in range(self.depth)])

    def add_lora(self, name: str, rank: int, alpha: int) -> None:
        def factors(width: int) -> nn.Module:
            down, up = nn.Linear(self.hidden, rank, bias=False), nn.Linear(rank, width, bias=False)
            nn.init.zeros_(up.weight)
            return nn.ModuleDict({"lora_A": down, "lora_B": up})

        config = {"peft_type": "LORA", "task_type": "CAUSAL_LM", "target_modules": list(self.widths)}
        layers = [nn.ModuleDict({key: factors(each) for key, each in self.widths.items()}) for _ in range(self.depth)]
        self._add(name, config | {"r": rank, "lora_alpha": alpha}, layers)

    def add_fusion(self) -> None:
        """Adds a fusion to each layer. As in AdapterFusion, the values start as the identity."""
        for _ in range(self.depth):
            query, key = nn.Linear(self.hidden, self.hidden), nn.Linear(self.hidden, self.hidden)
            value = nn.Linear(self.hidden, self.hidden, bias=False)
            for projection in (query, key):
                nn.init.normal_(projection.weight, std=0.02)
                nn.init.zeros_(projection.bias)
            nn.init.eye_(value.weight)
            self.fusion.append(nn.ModuleDict({"query": query, "key": key, "value": value}))

    @property
    def units(self) -> int:
        """The width of all of a layer's bottlenecks, with the most that a fusion adds to each."""
        widths = (each.get("r") or self.hidden // each["reduction_factor"] for each in self.configs)
        return sum(width + 9 for width in widths)

    def train_only(self, part: str) -> None:
        self.weights.requires_grad_(part != "fusion")

    def of_layer(self, number: int, dtype: torch.dtype) -> dict[str, Any]:
        """The fields of a `CausalLayer` that these weights fill."""
        own = [adapter[number] for adapter in self.weights]
        if not own:
            return {}
        if "r" in (config := self.configs[0]):
            query, value = own[0].q_proj, own[0].v_proj
            keys = value.lora_B.weight[:, :0]  # They have no update.
            up = torch.block_diag(query.lora_B.weight, keys, value.lora_B.weight) * config["lora_alpha"] / config["r"]
            return {"low_rank": (torch.cat([query.lora_A.weight, value.lora_A.weight]), up)}
        adapters = [Bottleneck(each.down, each.up) for each in own]
        if self.fusion:  # No norm follows these adapters, as one does an encoder's, so the logits need scaling.
            return {"fusion": fold(adapters, self.fusion[number], dtype, scale=self.hidden**-0.5)}
        return {"adapter": adapters[0]}

    def save_adapters(self, folder: Path) -> None:
        """Writes `adapters/NAME` and `fusion`. LoRA is in the format of the PEFT library."""
        for name, config, weights in zip(self.adapters, self.configs, self.weights, strict=True):
            (own := folder / "adapters" / name).mkdir(parents=True, exist_ok=True)
            (own / _CONFIG).write_text(json.dumps(config, indent=2))
            save_file({_stored_name(key): weight for key, weight in weights.state_dict().items()}, own / _WEIGHTS)
        if self.fusion:
            (folder / "fusion").mkdir(exist_ok=True)
            save_file(self.fusion.state_dict(), folder / "fusion" / _WEIGHTS)

    def load_adapter(self, folder: Path) -> None:
        config = json.loads((folder / _CONFIG).read_bytes())
        if "r" in config:
            self.add_lora(folder.name, config["r"], config["lora_alpha"])
        else:
            self.add_adapter(folder.name, config["reduction_factor"])
        stored, weights = load_file(folder / _WEIGHTS), self.weights[-1]
        weights.load_state_dict({key: stored[_stored_name(key)] for key in weights.state_dict()})

    def load_adapters(self, folder: Path, names: Sequence[str]) -> None:
        for name in names:
            self.load_adapter(folder / "adapters" / name)
        if len(names) > 1:
            self.add_fusion()
            self.fusion.load_state_dict(load_file(folder / "fusion" / _WEIGHTS))

    def _add(self, name: str, config: dict[str, Any], layers: Sequence[nn.Module]) -> None:
        self.adapters.append(name)
        self.configs.append(config)
        self.weights.append(nn.ModuleList(layers))


def _stored_name(key: str) -> str:
    return _PEFT_NAME.format(*key.split(".")) if "lora" in key else key
