"""Fills a RoBERTa backbone's stage, and loads stock models from it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForMaskedLM, RobertaConfig, RobertaForMaskedLM

from harness.core import HarnessError, Split
from harness_baselines.backbones.stock import byte_pair_tokenizer, download, quietly, save


def fetch(folder: Path, name: str, revision: str | None) -> None:
    model, tokenizer, missing = download(AutoModelForMaskedLM, name, revision)
    if lacking := [key for key in missing if not key.startswith("lm_head.")]:
        raise HarnessError(f"The backbone {name} lacks {len(lacking)} encoder weights, such as {lacking[0]}.")
    save(folder, model, tokenizer, trained_head="lm_head.dense.weight" not in missing)


def create_random(folder: Path, shape: Mapping[str, int], data: Sequence[Split], seed: int) -> None:
    tokenizer = byte_pair_tokenizer(data, shape["vocab_size"], folder)
    torch.manual_seed(seed)
    model = RobertaForMaskedLM(RobertaConfig(**{**shape, "vocab_size": len(tokenizer)}, type_vocab_size=1))
    # The output projection is these embeddings, frozen. At the usual 0.02 no logit could stand out.
    torch.nn.init.normal_(model.roberta.embeddings.word_embeddings.weight, std=0.2)
    torch.nn.init.normal_(model.roberta.embeddings.position_embeddings.weight, std=0.1)
    save(folder, model, tokenizer, trained_head=False)


def load(folder: Path, dropout: float) -> Any:
    """The stock model, with its masked-language-model head."""
    return quietly(AutoModelForMaskedLM, folder, hidden_dropout_prob=dropout, attention_probs_dropout_prob=dropout)


def untrained(folder: Path, hidden: int, layers: int, dropout: float) -> Any:
    """A stock model of this size for the backbone's tokenizer."""
    shape = {"hidden_size": hidden, "intermediate_size": 4 * hidden, "num_attention_heads": hidden // 64}
    rates = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
    model = AutoModelForMaskedLM.from_config(
        AutoConfig.from_pretrained(folder, num_hidden_layers=layers, **shape, **rates)
    )
    # A logit is at most the sum of an embedding's magnitudes, so a narrower model than CodeBERT needs larger ones.
    tables = model.base_model.embeddings
    for table in (tables.word_embeddings, tables.position_embeddings):
        table.weight.data *= 768 / hidden
    return model


def has_trained_head(folder: Path) -> bool:
    return json.loads((folder / "backbone.json").read_bytes())["trained_head"]
