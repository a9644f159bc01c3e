"""Fills the backbone stage of a Llama or a Qwen, and loads it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, LlamaConfig, LlamaForCausalLM

from harness.core import HarnessError, Split
from harness_baselines.backbones import stock
from harness_baselines.backbones.families import SUMMARY_PROMPT
from harness_baselines.modeling.causal import CausalLM


def fetch(folder: Path, name: str, revision: str | None) -> None:
    """Stores the model in the checkpoint's own precision, as its weights never change."""
    _save(folder, *stock.download_whole(AutoModelForCausalLM, name, revision, dtype="auto"))


def create_random(folder: Path, shape: Mapping[str, Any], data: Sequence[Split], seed: int) -> None:
    tokenizer = stock.byte_pair_tokenizer(data, shape["vocab_size"], folder)
    torch.manual_seed(seed)
    model = LlamaForCausalLM(LlamaConfig(**{**shape, "vocab_size": len(tokenizer)}))
    # The output projection stays frozen. At the usual 0.02 no logit could stand out.
    torch.nn.init.normal_(model.lm_head.weight, std=0.2)
    _save(folder, model, tokenizer)


def load(folder: Path, dropout: float, label_smoothing: float = 0) -> CausalLM:
    return CausalLM(stock.quietly(AutoModelForCausalLM, folder, dtype="auto"), dropout, label_smoothing)


def _save(folder: Path, model: Any, tokenizer: Any) -> None:
    """Saves the model, and the tokens that ask for a summary. The prompt's last token starts the search."""
    if tokenizer.eos_token_id is None:
        raise HarnessError("The backbone's tokenizer needs an end token.")
    opening = tokenizer.encode("code")[:1]
    *after_code, start = tokenizer.encode(SUMMARY_PROMPT, add_special_tokens=False)
    model.generation_config = type(model.generation_config)(eos_token_id=tokenizer.eos_token_id)
    stock.save(
        folder,
        model,
        tokenizer,
        decoder_only=True,
        end=tokenizer.eos_token_id,
        before_code=opening if opening == [tokenizer.bos_token_id] else [],
        after_code=after_code,
        before_summary=[start],
    )
