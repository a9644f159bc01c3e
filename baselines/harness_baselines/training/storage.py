"""A trained summarizer in a folder: all that differs from its backbone, as safetensors."""

import json
from dataclasses import asdict
from pathlib import Path

from safetensors.torch import load_model, save_model
from torch import nn

from harness.core import HarnessError
from harness_baselines.modeling.encoder import Encoder
from harness_baselines.modeling.summarizer import Summarizer
from harness_baselines.recipes import Architecture
from harness_baselines.training import backbone

FORMAT = 1


def new_summarizer(backbone_folder: Path, architecture: Architecture) -> Summarizer:
    encoder = Encoder(backbone.load(backbone_folder, architecture.dropout).base_model)
    return Summarizer(encoder, architecture.decoder_layers, architecture.decoder_feed_forward, architecture.dropout)


def save_summarizer(model: Summarizer, architecture: Architecture, folder: Path) -> None:
    if model.encoder.adapters:
        model.encoder.save_adapters(folder)
    else:
        model.encoder.stock.save_pretrained(folder / "encoder")
    save_model(_decoder(model), str(folder / "decoder.safetensors"))
    record = {"format": FORMAT, "architecture": asdict(architecture), "adapters": model.encoder.adapters}
    (folder / "summarizer.json").write_text(json.dumps(record, indent=2))


def load_summarizer(backbone_folder: Path, folder: Path) -> tuple[Summarizer, Architecture]:
    record = json.loads((folder / "summarizer.json").read_bytes())
    if record["format"] > FORMAT:
        raise HarnessError(f"The model in {folder} has format {record['format']}, which needs a newer harness.")
    architecture = Architecture(**record["architecture"])
    model = new_summarizer(backbone_folder if record["adapters"] else folder / "encoder", architecture)
    model.encoder.load_adapters(folder, record["adapters"])
    load_model(_decoder(model), folder / "decoder.safetensors")
    return model.eval(), architecture


def _decoder(model: Summarizer) -> nn.Module:
    return nn.ModuleDict({"decoder": model.decoder, "dense": model.dense})
