"""Scoring a stored run again, in place."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harness.api.choices import chosen_metrics
from harness.core import Benchmark, Example, ExecutionOptions, HarnessError, Split, Task
from harness.runs.records import Run, candidates_in
from harness.runs.scoring import Evaluation
from harness_tasks.benchmarks.files import match_metrics
from harness_tasks.catalog import TASKS, find_task
from harness_tasks.data_files import DataFiles
from harness_tasks.sources import Source


def rescore(run: Run, metrics: Iterable[str] | None, execution: ExecutionOptions, source: Source) -> Run:
    """Scores a stored run again: by default with the metrics that it waits for, or else with all of its task's."""
    rows = run.rows()
    task, benchmark = _task_of(run)
    measures, external = chosen_metrics(task, metrics or run.pending)
    examples = [Example(row["id"], row["source"], row["reference"]) for row in rows]
    others = {row["id"]: tuple(row["other_references"]) for row in rows if "other_references" in row}
    split = Split(run.language, run.split, examples, str(run.path), run.official, other_references=others)
    if benchmark and (any(metric.executes for metric in measures) or task.template) and (examples[0].source or metrics):
        split = _with_tests(split, benchmark.load(task, run.split, DataFiles(source, execution.cache_dir)))
    evaluation = Evaluation(task, split, measures, execution, external, run.has_samples)
    return evaluation.score(run, [candidates_in(row) for row in rows], rows)


def _task_of(run: Run) -> tuple[Task, Benchmark | None]:
    """An own task whose file is gone can still be scored against the run's references, unless it waits for tests."""
    if run.task in TASKS:
        return find_task(run.task)
    if run.target and run.task_origin and (run.pending or Path(run.task_origin).exists()):
        return find_task(run.task_origin)
    return Task(run.task, run.language, "", match_metrics(run.target), run.target), None


def _with_tests(stored: Split, whole: Split) -> Split:
    """The run has its examples, but their tests are in the task's data."""
    own = {example.id: example for example in whole.examples}
    with suppress(KeyError):
        examples = [own[example.id] for example in stored.examples]
        if all(
            whole.stored(new).reference == old.reference for new, old in zip(examples, stored.examples, strict=True)
        ):
            return replace(whole.part(examples, ""), examples=examples)
    raise HarnessError(f"{stored.origin} was made on other examples than {whole.origin} has. Pass its --data-dir.")
