"""A trained summarizer in a folder: all that differs from its backbone, as safetensors."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors.torch import load_model, save_file, save_model
from torch import nn

from harness.support.versioned import read_record
from harness_baselines.backbones import decoder_only, encoder_decoder, roberta
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.modeling.encoder import Encoder
from harness_baselines.modeling.recurrent import Recurrent
from harness_baselines.modeling.summarizer import Summarizer
from harness_baselines.summarizers.recipes import Architecture

FORMAT = 1


def new_summarizer(backbone_folder: Path, architecture: Architecture) -> Any:
    a = architecture
    if a.kind == "encoder-decoder":
        return encoder_decoder.load(backbone_folder, a.dropout)
    if a.kind == "decoder-only":
        return decoder_only.load(backbone_folder, a.dropout)
    if a.kind == "recurrent":
        return Recurrent(Vocabulary(backbone_folder).size, a.hidden_size, a.encoder_layers, a.decoder_layers, a.dropout)
    if a.hidden_size:
        return _around(roberta.untrained(backbone_folder, a.hidden_size, a.encoder_layers, a.dropout), a)
    return _around(roberta.load(backbone_folder, a.dropout), a)


def save_summarizer(model: Any, architecture: Architecture, folder: Path) -> None:
    adapters = model.adapted.adapters if hasattr(model, "adapted") else []
    if architecture.kind == "decoder-only":
        model.adapted.save_adapters(folder)
    elif architecture.kind == "encoder-decoder":
        model.stock.save_pretrained(folder / "model")
    elif architecture.kind == "recurrent":
        # On a GPU, cuDNN makes an LSTM's weights views of one buffer, which safetensors refuses.
        save_file({name: weight.clone() for name, weight in model.state_dict().items()}, folder / "model.safetensors")
    else:
        if adapters:
            model.encoder.save_adapters(folder)
        else:
            model.encoder.stock.save_pretrained(folder / "encoder")
        save_model(_decoder(model), str(folder / "decoder.safetensors"))
    record = {"format": FORMAT, "architecture": asdict(architecture), "adapters": adapters}
    (folder / "summarizer.json").write_text(json.dumps(record, indent=2))


def load_summarizer(backbone_folder: Path, folder: Path) -> tuple[Any, Architecture]:
    record = read_record(folder / "summarizer.json", FORMAT)
    architecture = Architecture(**record["architecture"])
    if architecture.kind == "decoder-only":
        model = new_summarizer(backbone_folder, architecture)
        model.adapted.load_adapters(folder, record["adapters"])
    elif architecture.kind == "encoder-decoder":
        model = new_summarizer(folder / "model", architecture)
    elif architecture.kind == "recurrent":
        load_model(model := new_summarizer(backbone_folder, architecture), folder / "model.safetensors")
    else:
        stock = roberta.load(backbone_folder if record["adapters"] else folder / "encoder", architecture.dropout)
        model = _around(stock, architecture)
        model.encoder.load_adapters(folder, record["adapters"])
        load_model(_decoder(model), folder / "decoder.safetensors")
    return model.eval(), architecture


def _around(stock: Any, a: Architecture) -> Summarizer:
    return Summarizer(Encoder(stock.base_model), a.decoder_layers, a.decoder_feed_forward, a.dropout)


def _decoder(model: Summarizer) -> nn.Module:
    return nn.ModuleDict({"decoder": model.decoder, "dense": model.dense})
