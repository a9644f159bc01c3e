"""What translation systems learn from: tokenized functions, with or without summaries, and none that is held out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from harness.cache.stages import StageCache
from harness.core import DEFAULT_CORPUS, EVALUATION_SPLITS, Split, Stage, StageContext, fingerprint
from harness.languages import LANGUAGES
from harness.support.parallel import batched, in_parallel
from harness.support.terminal import log, progress
from harness_tasks.benchmarks.codexglue import OFFICIAL_SPLITS, OFFICIAL_TRAIN_ROWS, no_examples
from harness_tasks.benchmarks.transcoder import functions_in
from harness_tasks.corpora.imported import find_corpus
from harness_tasks.corpora.shards import ShardWriter, StoredExamples
from harness_tasks.corpora.standalone import is_standalone
from harness_tasks.data_files import DataFiles
from harness_tasks.sources import Pair, Source

_BATCH = 2000
_CODESEARCHNET_TOKENS = 510


class Functions:
    def __init__(self, source: Source, cache_dir: Path) -> None:
        self._source, self._cache_dir, self._cache = source, cache_dir, StageCache(cache_dir)

    def documented(self, language: str, name: str) -> Split:
        """A summarization split, with the code in TransCoder's format and so without its docstring."""
        source = self._source
        identity = source.identity(language, name)
        if identity is None:
            raise no_examples(source, language, name)

        def prepare(context: StageContext) -> dict[str, Any]:
            log(f"Reading {language} {name} from {source.origin}", "dim")
            writer, batches = (
                ShardWriter(context.folder, "pairs"),
                batched(source.read(language, name, raw=True), _BATCH),
            )
            for pairs in in_parallel(partial(_tokenize, language), batches):
                writer.add(pairs)
            return {"fingerprint": writer.close()}

        stage = Stage(f"{language} {name} functions", {"functions": 1, "source": identity}, prepare)
        examples = StoredExamples.open(self._cache.need(stage), "pairs")
        if not examples:
            raise no_examples(source, language, name)
        rows = OFFICIAL_TRAIN_ROWS[language] if name == "train" else OFFICIAL_SPLITS[language, name][0]
        digest = self._cache.report(stage)["fingerprint"]
        return Split(language, name, examples, source.origin, len(examples) == rows, digest=digest)

    def monolingual(self, language: str, corpus: str) -> Split:
        if corpus != DEFAULT_CORPUS:
            return find_corpus(corpus, self._cache_dir).split(language)
        whole = replace(self.documented(language, "train"), name="monolingual", most_pieces=_CODESEARCHNET_TOKENS)
        return self._filtered(whole, {"standalone": 1}, lambda: partial(_are_standalone, language))

    def decontaminated(self, split: Split) -> Split:
        source, language = self._source, split.language
        parts = (functions_in(language, name, DataFiles(source, self._cache_dir)) for name in EVALUATION_SPLITS)
        held_out = [function for part in parts for function in part.values()]

        def test() -> Callable[[Sequence[str]], Any]:
            from harness_tasks.corpora.decontamination import HeldOut

            return HeldOut(held_out).is_clean

        clean = self._filtered(split, {"decontaminated": 1, "held_out": fingerprint(held_out)}, test)
        return replace(clean, removed=len(split.examples) - len(clean.examples))

    def _filtered(
        self, split: Split, rule: dict[str, Any], test: Callable[[], Callable[[Sequence[str]], Any]]
    ) -> Split:
        def decide(context: StageContext) -> None:
            kept, done = np.zeros(len(split.examples), bool), 0
            with progress(context.name, len(kept)) as update:
                for part in in_parallel(test(), batched((example.source for example in split.examples), _BATCH), 5):
                    kept[done : done + len(part)] = part
                    update(done := done + len(part))
            (context.folder / "kept.bool").write_bytes(kept.tobytes())

        stage = Stage(f"Checking {split.language} functions", {**rule, "kept": split.fingerprint}, decide)
        kept = np.fromfile(self._cache.need(stage) / "kept.bool", bool)
        return replace(split, examples=cast(StoredExamples, split.examples).only(kept), digest=stage.key)


def _tokenize(language: str, pairs: list[Pair]) -> list[Pair]:
    return [(LANGUAGES[language].syntax.tokenize(code), summary) for code, summary in pairs]


def _are_standalone(language: str, functions: Sequence[str]) -> list[bool]:
    return [is_standalone(language, function) for function in functions]
