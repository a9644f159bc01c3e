"""Fills a backbone's stage, and loads stock models from it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoModelForMaskedLM, AutoTokenizer, RobertaConfig, RobertaForMaskedLM, RobertaTokenizerFast

from harness.core import HarnessError, Split, Workspace
from harness_baselines.backbones import unavailable

_TOKENIZER_EXAMPLES = 2000


def fetch(work: Workspace, name: str, revision: str | None) -> None:
    torch.manual_seed(0)  # For a missing head.
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        model, loading = _quietly(name, revision=revision, output_loading_info=True)
    except (OSError, ValueError, TypeError) as error:
        raise unavailable(name, error) from error
    if lacking := [key for key in loading["missing_keys"] if not key.startswith("lm_head.")]:
        raise HarnessError(f"The backbone {name} lacks {len(lacking)} encoder weights, such as {lacking[0]}.")
    _save(work.folder, model, tokenizer, trained_head="lm_head.dense.weight" not in loading["missing_keys"])


def create_random(work: Workspace, shape: Mapping[str, int], data: Sequence[Split], seed: int) -> None:
    examples = [example for split in data for example in split.examples[:_TOKENIZER_EXAMPLES]]
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(
        [text for example in examples for text in (example.source, example.reference)],
        vocab_size=shape["vocab_size"],
        special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"],
        show_progress=False,
    )
    tokenizer = RobertaTokenizerFast(*pieces.save_model(str(work.folder)))
    torch.manual_seed(seed)
    model = RobertaForMaskedLM(RobertaConfig(**{**shape, "vocab_size": len(tokenizer)}, type_vocab_size=1))
    # The output projection is these embeddings, frozen. At the usual 0.02 no logit could stand out.
    torch.nn.init.normal_(model.roberta.embeddings.word_embeddings.weight, std=0.2)
    torch.nn.init.normal_(model.roberta.embeddings.position_embeddings.weight, std=0.1)
    _save(work.folder, model, tokenizer, trained_head=False)


def load(folder: Path, dropout: float) -> Any:
    """The stock model, with its masked-language-model head."""
    return _quietly(folder, hidden_dropout_prob=dropout, attention_probs_dropout_prob=dropout)


def has_trained_head(folder: Path) -> bool:
    return json.loads((folder / "backbone.json").read_bytes())["trained_head"]


def _quietly(name: str | Path, **options: Any) -> Any:
    """An unused pooler and a missing head are expected, and `fetch` checks all other weights."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        return AutoModelForMaskedLM.from_pretrained(name, dtype=torch.float32, **options)
    finally:
        transformers.logging.set_verbosity(verbosity)


def _save(folder: Path, model: Any, tokenizer: Any, trained_head: bool) -> None:
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    special = {"start": tokenizer.cls_token_id, "end": tokenizer.sep_token_id, "mask": tokenizer.mask_token_id}
    (folder / "backbone.json").write_text(json.dumps({"trained_head": trained_head, **special}))
