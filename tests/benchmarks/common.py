"""Real examples in CodeBERT's pieces, and a clock."""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer

from harness.api import data_source
from harness.stages import StageCache
from harness_baselines.training.batching import Pool
from harness_baselines.training.pieces import Ragged, Vocabulary
from harness_tasks.summarization import Summaries


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data-dir", default=os.environ.get("HARNESS_DATA_DIR"))
    parser.add_argument("--tokenizer", default="distilbert/distilroberta-base", help="CodeBERT has RoBERTa's pieces")
    return parser


def load(options, languages, split):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        AutoTokenizer.from_pretrained(options.tokenizer).save_pretrained(folder)
        (folder / "backbone.json").write_text('{"start": 0, "end": 2, "mask": 50264}')
        vocabulary = Vocabulary(folder)
        data = Summaries(data_source(options.data_dir), StageCache(folder))
        examples = [data.split(language, split).examples[:5000] for language in languages]
    sources = Ragged.join([vocabulary.encode([example.source for example in part]) for part in examples])
    targets = Ragged.join([vocabulary.encode([example.reference for example in part]) for part in examples])
    return vocabulary, Pool(sources, targets, np.repeat(languages, [len(part) for part in examples]))


def now():
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()
