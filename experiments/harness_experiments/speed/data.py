"""Real examples, and the tokenizer that cuts them into CodeBERT's tokens."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from harness.api.folders import data_source
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_experiments.speed.bench import Bench
from harness_tasks.corpora.functions import Functions


def save_tokenizer(bench: Bench, folder: Path) -> Path:
    """As a backbone's stage holds it."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(bench.tokenizer)
    tokenizer.save_pretrained(folder)
    special = {"start": tokenizer.bos_token_id, "end": tokenizer.eos_token_id, "mask": tokenizer.mask_token_id}
    (folder / "backbone.json").write_text(json.dumps(special))
    return folder


@cache
def vocabulary(bench: Bench) -> Vocabulary:
    return Vocabulary(save_tokenizer(bench, bench.folder()))


@cache
def pairs(bench: Bench, language: str, split: str = "train") -> list[tuple[str, str]]:
    """Functions and their summaries."""
    return list(islice(data_source(bench.data_dir).read(language, split), bench.size(5000, 100)))


@cache
def functions(bench: Bench, language: str) -> list[str]:
    """Tokenized and standalone."""
    split = Functions(data_source(bench.data_dir), bench.folder()).monolingual(language, "codesearchnet")
    return [example.source for example in split.examples[:5000]]


def drawn(items: Sequence[Any], count: int, seed: int) -> list[Any]:
    return [items[row] for row in np.random.default_rng(seed).choice(len(items), count)]
