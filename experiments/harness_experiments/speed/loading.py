"""Reading and tokenizing a training corpus, as a multilingual stage does before its first step."""

import json
import shutil
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, cycle
from pathlib import Path
from typing import Any

import numpy as np

from harness.api.folders import data_source
from harness.cache.stages import StageCache
from harness.core import Stage, StageContext
from harness.support.parallel import batched
from harness.support.process_group import SINGLE_PROCESS
from harness_experiments.speed import data
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, isolated, timed
from harness_experiments.speed.report import Line, growth
from harness_tasks.benchmarks.codexglue import OFFICIAL_TRAIN_ROWS, Summaries

LONGEST = 512


def loading(bench: Bench) -> Iterator[Line]:
    tokenizer, full = data.save_tokenizer(bench, bench.folder()), bench.size(908_000, 9080)
    corpus = generated(bench, full // 10)
    tenth, stock = isolated(ours, corpus, tokenizer, bench.folder()), isolated(in_memory, corpus, tokenizer)
    against = "`json` and the fast tokenizer, in batches"
    yield Line(f"Loading and tokenizing {full // 10:,} rows", tenth, against, stock, tenth.result == stock.result)
    corpus, cache = generated(bench, full), bench.folder()
    cold = isolated(ours, corpus, tokenizer, cache)
    yield Line(f"Loading and tokenizing {full:,} rows", cold, note=growth(tenth, cold))
    cached = isolated(ours, corpus, tokenizer, cache)
    yield Line("The same again, cached", cached, same=cached.result == cold.result)


def generated(bench: Bench, rows: int) -> Path:
    """Real functions in the official proportions, each made distinct by a last token."""
    folder, total = bench.folder(), sum(OFFICIAL_TRAIN_ROWS.values())
    for language, official in OFFICIAL_TRAIN_ROWS.items():
        starts = [
            json.dumps({"docstring_tokens": summary.split(), "code_tokens": code.split()}).removesuffix("]}")
            for code, summary in data.pairs(bench, language)
        ]
        (folder / language).mkdir()
        with (folder / language / "train.jsonl").open("w") as file:
            numbered = zip(range(round(rows * official / total)), cycle(starts))
            file.writelines(f'{start}, "{number}"]}}\n' for number, start in numbered)
    return folder


def ours(corpus: Path, tokenizer: Any, cache_dir: Path) -> Measurement:
    from harness_baselines.summarizers.stages.batches import Pool

    def copy(work: StageContext) -> None:
        shutil.copytree(tokenizer, work.folder, dirs_exist_ok=True)

    def load() -> Any:
        cache = StageCache(cache_dir)
        splits = list(map(Summaries(data_source(corpus), cache).train, OFFICIAL_TRAIN_ROWS))
        return Pool.of(
            StageContext("", cache.root / "stage", cache.need, SINGLE_PROCESS), Stage("tokenizer", {}, copy), splits
        )

    side = timed(load)
    side.result = checksum(side.result.sources), checksum(side.result.targets)
    return side


def in_memory(corpus: Path, tokenizer: Any) -> Measurement:
    from transformers import RobertaTokenizerFast

    def load() -> Any:
        encode = RobertaTokenizerFast.from_pretrained(tokenizer, split_special_tokens=True)
        sides: tuple[list[Any], list[Any]] = [], []
        lines = chain.from_iterable((corpus / language / "train.jsonl").open() for language in OFFICIAL_TRAIN_ROWS)
        for rows in batched(map(json.loads, lines), 1000):
            for side, field in zip(sides, ("code_tokens", "docstring_tokens"), strict=True):
                texts = [" ".join(row[field]) for row in rows]
                side += encode(texts, add_special_tokens=False, truncation=True, max_length=LONGEST).input_ids
        return sides

    side = timed(load)
    side.result = tuple(map(checksum, side.result))
    return side


def checksum(rows: Iterable[Any]) -> int:
    return sum(zlib.crc32(np.asarray(ids, np.int32).tobytes()) for ids in rows)
