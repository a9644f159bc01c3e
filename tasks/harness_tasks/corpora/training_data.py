"""The corpus that systems are handed. Translation's modules are slow to load, so they are imported only for it."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cache.stages import StageCache
from harness.core import Benchmark, HarnessError, Split, Task
from harness.support.terminal import log
from harness_tasks.benchmarks.codexglue import Summaries
from harness_tasks.benchmarks.files import OwnTask
from harness_tasks.catalog import find_task
from harness_tasks.data_files import DataFiles
from harness_tasks.sources import Source

if TYPE_CHECKING:
    from harness_tasks.corpora.functions import Functions


class TrainingData(Summaries):
    def __init__(self, source: Source, cache_dir: Path, benchmark: Benchmark | None = None) -> None:
        """`benchmark` is the task's. A user's own summaries take the place of their language's, or add a language."""
        super().__init__(source, StageCache(cache_dir))
        self._files = DataFiles(source, cache_dir)
        self._own = benchmark if isinstance(benchmark, OwnTask) else None
        self._read = cache(self._usable)  # A sweep asks for the same functions for each of its runs.

    def split(self, language: str, name: str) -> Split:
        if self._own and (self._own.task.language, self._own.task.target) == (language, None):
            return self._own.split(name)
        return super().split(language, name)

    def solved(self, task: Task, name: str) -> Split:
        if not task.has_train_split and name == "train":
            raise HarnessError(f"{task.name} has no train split, only a valid one.")
        return (self._own or find_task(task.name)[1]).load(task, name, self._files)

    def declarations(self, task: Task) -> dict[str, str]:
        split = (self._own or find_task(task.name)[1]).load(task, "test", self._files)
        return {
            each.source: split.declarations[each.id].text for each in split.examples if each.id in split.declarations
        }

    def documented(self, language: str, name: str, decontaminate: bool) -> Split:
        return self._read(self._functions.documented, language, name, decontaminate)

    def monolingual(self, language: str, corpus: str, decontaminate: bool) -> Split:
        return self._read(self._functions.monolingual, language, corpus, decontaminate)

    def parallel(self, source: str, target: str) -> Split:
        task, benchmark = find_task(f"{source}-to-{target}")
        return benchmark.load(task, "valid", self._files).as_stored()

    @cached_property
    def _functions(self) -> "Functions":
        from harness_tasks.corpora.functions import Functions

        return Functions(self._source, self._files.cache_dir)

    def _usable(self, read: Callable[[str, str], Split], language: str, name: str, decontaminate: bool) -> Split:
        split = read(language, name)
        if decontaminate:
            split = self._functions.decontaminated(split)
        if split.removed:
            log(f"Left out {split.removed:,} {split.language} {split.name} functions that match a valid or test one")
        if not split.examples:
            raise HarnessError(f"{split.origin} has no {split.language} {split.name} function to learn from.")
        return split
