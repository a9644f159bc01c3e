"""From the names that a user gives to a task, its examples and its metrics."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from harness.api.folders import Location
from harness.core import EVALUATION_SPLITS, Benchmark, ExecutionOptions, HarnessError, Task
from harness.metrics import METRICS, sampling_metric
from harness.metrics.base import EXTERNAL, Metric
from harness.metrics.external import ExternalMetric
from harness.metrics.plugin import PluginMetric
from harness.runs import runner
from harness.runs.scoring import Evaluation
from harness.support.plugins import find_plugin
from harness.support.text import one_of
from harness_baselines.floors import FLOOR, floors_of
from harness_tasks.catalog import find_task


def chosen_task(name: Location, split: str) -> tuple[Task, Benchmark]:
    one_of(split, EVALUATION_SPLITS, "split")
    return find_task(str(name))


def metric_names(names: Iterable[str] | None) -> tuple[str, ...]:
    """Returns the names as a tuple. One text is split at its commas, as on the command line."""
    return tuple(filter(None, map(str.strip, names.split(",")))) if isinstance(names, str) else tuple(names or ())


def chosen_metrics(task: Task, names: Iterable[str] | None) -> tuple[list[Metric], list[ExternalMetric]]:
    measures, external, known = list[Metric](), [], task.metrics + task.other_metrics
    for name in dict.fromkeys(metric_names(names) or task.metrics):
        if name.startswith(EXTERNAL):
            external.append(ExternalMetric(name))
        elif (sampling := sampling_metric(name)) and name.partition("@")[0].replace("pass", "ca") in known:
            measures.append(sampling)
        elif name not in METRICS and (plugin := find_plugin(name, "metric")):
            if plugin.name in METRICS:
                raise HarnessError(f"A plug-in cannot be named {plugin.name}, as a built-in metric is.")
            measures.append(PluginMetric(plugin))
        else:
            try:
                measures.append(METRICS[one_of(name, known, f"{task.name} metric")])
            except HarnessError as error:
                raise HarnessError(
                    f"{error} For a module of `evaluate`, which runs its code, write {EXTERNAL}NAME."
                ) from None
    return measures, external


def execution_options(cache_dir: Path, workers: int | None, sandbox: bool) -> ExecutionOptions:
    if workers is not None and workers < 1:
        raise HarnessError("There must be at least 1 worker.")
    return ExecutionOptions(cache_dir, workers, sandbox)


def score_floors(evaluation: Evaluation, runs_dir: Path) -> None:
    """Scores the floors on the same examples, with the built-in metrics that execute nothing."""
    task, examples = evaluation.task, evaluation.split.as_stored().examples
    metrics = [metric for metric in evaluation.metrics if metric.name in METRICS and not metric.executes]
    for floor in floors_of(task) if metrics and examples[0].source else []:
        predictions = [[floor(task, example.source)] for example in examples]
        runner.score_floor(
            floor.__name__, FLOOR, predictions, replace(evaluation, metrics=metrics, external=()), runs_dir
        )
