"""A translator in a folder: a whole PLBART or BART with its tokenizer, or what adapts a decoder-only backbone."""

import json
from pathlib import Path

import torch
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
)

from harness.support.versioned import read_record
from harness_baselines.backbones import decoder_only, encoder_decoder, stock
from harness_baselines.backbones.encoder_decoder import FORMAT
from harness_baselines.modeling.causal import CausalLM
from harness_baselines.modeling.translator import Translator
from harness_baselines.translators.recipes import Translation


def load_translator(backbone: Path, folder: Path, training: Translation | None = None) -> Translator | CausalLM:
    record = read_record(folder / "backbone.json", FORMAT)
    dropout, smoothing = (training.dropout, training.label_smoothing) if training else (0, 0)
    if not record.get("decoder_only"):
        return Translator(stock.quietly(AutoModelForSeq2SeqLM, folder), dropout, smoothing).eval()
    model = decoder_only.load(backbone, dropout, smoothing)
    if "adapters" in record:
        model.adapted.load_adapters(folder, record["adapters"])
    elif training and (adaptation := training.adaptation):
        torch.manual_seed(training.schedule.seed)
        if adaptation.low_rank:
            model.adapted.add_lora("task", adaptation.low_rank.rank, adaptation.low_rank.alpha)
        elif adaptation.reduction_factor:
            model.adapted.add_adapter("task", adaptation.reduction_factor)
    return model.eval()


def save_translator(model: Translator | CausalLM, start: Path, folder: Path) -> None:
    if isinstance(model, Translator):
        encoder_decoder.save(folder, model.stock, AutoTokenizer.from_pretrained(start), translates=True)
    else:
        model.adapted.save_adapters(folder)
        record = {"format": FORMAT, "decoder_only": True, "adapters": model.adapted.adapters}
        (folder / "backbone.json").write_text(json.dumps(record))
