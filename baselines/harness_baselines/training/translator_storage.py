"""A translator in a folder: a whole PLBART or BART with its tokenizer, or what adapts a decoder-only backbone."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    PLBartConfig,
    PLBartForConditionalGeneration,
)

from harness.core import HarnessError, Split, Workspace
from harness_baselines.backbones import decoder_only
from harness_baselines.modeling.causal import CausalLM
from harness_baselines.modeling.translator import Translator
from harness_baselines.recipes import ENGLISH, Translation
from harness_baselines.training import stock

FORMAT = 1

_LANGUAGES = {"java": "__java__", "python": "__python__", ENGLISH: "__en_XX__"}


def fetch(work: Workspace, name: str, revision: str | None) -> None:
    model, tokenizer = stock.download_whole(AutoModelForSeq2SeqLM, name, revision)
    if lacking := {name: token for name, token in _LANGUAGES.items() if token not in tokenizer.get_vocab()}:
        _add_languages(model, tokenizer, lacking)
    _save(work.folder, model, tokenizer)


def create_random(work: Workspace, shape: Mapping[str, int], data: Sequence[Split], seed: int) -> None:
    tokenizer = stock.plbart_tokenizer(data, shape["vocab_size"], work.folder)
    torch.manual_seed(seed)
    config = PLBartConfig(**{**shape, "vocab_size": len(tokenizer)}, scale_embedding=False, init_std=0.05)
    _save(work.folder, PLBartForConditionalGeneration(config), tokenizer)


def load_translator(backbone: Path, folder: Path, training: Translation | None = None) -> Translator | CausalLM:
    record = json.loads((folder / "backbone.json").read_bytes())
    if (version := record.get("format", FORMAT)) > FORMAT:
        raise HarnessError(f"The model in {folder} has format {version}, which needs a newer harness.")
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
        _save(folder, model.stock, AutoTokenizer.from_pretrained(start))
    else:
        model.adapted.save_adapters(folder)
        record = {"format": FORMAT, "decoder_only": True, "adapters": model.adapted.adapters}
        (folder / "backbone.json").write_text(json.dumps(record))


@torch.no_grad()
def _add_languages(model: Any, tokenizer: Any, tokens: Mapping[str, str]) -> None:
    """Each starts halfway between the language's name and </s>, from which BART's decoder learned to start."""
    names = [tokenizer.encode(f" {name.title()}", add_special_tokens=False) for name in tokens]
    tokenizer.add_tokens(list(tokens.values()), special_tokens=True)
    table = model.resize_token_embeddings(max(len(tokenizer), model.config.vocab_size), mean_resizing=False).weight
    for token, ids in zip(tokens.values(), names, strict=True):
        table[tokenizer.convert_tokens_to_ids(token)] = (table[ids].mean(0) + table[tokenizer.eos_token_id]) / 2


def _save(folder: Path, model: Any, tokenizer: Any) -> None:
    stock.decode_plainly(model, tokenizer)
    languages = {name: tokenizer.convert_tokens_to_ids(token) for name, token in _LANGUAGES.items()}
    stock.save(folder, model, tokenizer, format=FORMAT, languages=languages)
