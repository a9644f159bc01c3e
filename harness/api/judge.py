"""The judge as a library: for rewards, search and repair."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

from harness.api.choices import execution_options
from harness.api.folders import Location, cache_folder, data_source
from harness.core import Example, ExecutionOptions, HarnessError, Split, Task
from harness.judging.differential.comparing import SourceComparison
from harness.judging.tests.runner import TestRunner
from harness.predictions.replies.answers import answer_in
from harness.support.rows import SPLITS, row_id
from harness.support.text import one_of
from harness_tasks.catalog import find_task
from harness_tasks.data_files import DataFiles
from harness_tasks.sources import Source

_METRICS = ("ca", "equivalence", "equivalence_strict")


class Judgement(NamedTuple):
    passed: bool
    share: float
    """The share of the inputs that it passed."""
    feedback: str


class Judge:
    """Call it with ids and candidates. Its workers stay until it is closed, or its `with` block ends."""

    def __init__(self, task: Task, split: Split, metrics: Sequence[str], options: ExecutionOptions) -> None:
        assert task.target
        self._task, self._split, self._metrics, self._options = task, split, metrics, options
        self._tests = split.tests if "ca" in metrics else {}
        self._sources = split.source_functions if metrics != ["ca"] else {}
        self._warm = ExitStack()

    @cached_property
    def examples(self) -> list[Example]:
        """Those that it can judge. Finding them runs each source that has no tests, once."""
        untested = [each.id for each in self._split.examples if each.id in self._sources and each.id not in self._tests]
        covered = {
            id for id, suite in (self._comparison.suites(untested) if untested else {}).items() if not suite.uncovered
        }
        return [each for each in self._split.examples if each.id in self._tests or each.id in covered]

    def __call__(self, ids: Sequence[str | int], candidates: Sequence[str]) -> list[Judgement]:
        """Returns a judgement for each candidate, in order. Ids may repeat, and a candidate may be a model's reply."""
        if (
            isinstance(ids, str)
            or isinstance(candidates, str)
            or len(ids) != len(candidates)
            or not all(isinstance(each, str) for each in candidates)
        ):
            raise HarnessError("Give a list of ids, and a list of as many candidates, each a text.")
        names = list(map(row_id, ids))
        pairs = [
            (id, answer_in(reply, self._task, self._split.declarations.get(id)))
            for id, reply in zip(names, candidates, strict=True)
        ]
        compared, tested = (
            [pair for pair in pairs if pair[0] not in self._tests],
            [pair for pair in pairs if pair[0] in self._tests],
        )
        for id in dict.fromkeys(id for id, _ in compared):
            reason = (
                self._comparison.suites([id])[id].uncovered
                if id in self._sources
                else "it has no tests, or is not in the split"
            )
            if reason:
                raise HarnessError(
                    f"{id[:120]!r} cannot be judged: {reason}. The judge's `examples` are those that can."
                )
        found = {}
        for pair, (verdict,) in zip(
            tested, self._runner.verdicts([(id, [code]) for id, code in tested]) if tested else [], strict=True
        ):
            found[pair] = Judgement(verdict.outcome == "success", verdict.share, verdict.diagnostic)
        for pair, finding in zip(compared, self._comparison.check(compared) if compared else [], strict=True):
            found[pair] = Judgement(finding.passed, finding.agreed / finding.inputs, finding.feedback)
        return [found[pair] for pair in pairs]

    @cached_property
    def _runner(self) -> TestRunner:
        return self._warm.enter_context(TestRunner(str(self._task.target), self._tests, self._options))

    @cached_property
    def _comparison(self) -> SourceComparison:
        strict = "equivalence_strict" in self._metrics
        return self._warm.enter_context(SourceComparison(self._task, self._sources, self._options, strict))

    def close(self) -> None:
        self._warm.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def judge(
    task: Location,
    *,
    split: str | None = None,
    metric: str | None = None,
    workers: int | None = None,
    sandbox: bool = True,
    data_dir: Location | Source | None = None,
    cache_dir: Location | None = None,
) -> Judge:
    """Returns a judge of a translation task. By default it uses an example's tests, or else `equivalence`."""
    chosen, benchmark = find_task(str(task))
    if not (known := [name for name in _METRICS if name in chosen.metrics + chosen.other_metrics]):
        raise HarnessError(f"{chosen.name} has no tests, and no source that can be run.")
    metrics = (
        [one_of(metric, known, f"{chosen.name} metric")] if metric else [name for name in known if name != _METRICS[-1]]
    )
    files = DataFiles(data_source(data_dir), cache_folder(cache_dir))
    examples = benchmark.load(chosen, SPLITS[one_of(split or "test", SPLITS, "split")], files)
    options = replace(execution_options(files.cache_dir, workers, sandbox), keeps_verdicts=False)
    return Judge(chosen, examples, metrics, options)
