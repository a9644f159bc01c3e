"""All that can be named on the command line."""

from harness.core import Benchmark
from harness.metrics import METRICS
from harness.support.plugins import Kind, installed
from harness_baselines.catalog import descriptions
from harness_baselines.entries import PRESETS
from harness_baselines.sweeps import SWEEPS
from harness_tasks.catalog import BENCHMARKS


def _tasks(benchmark: Benchmark) -> dict[str, str]:
    """A benchmark of many directions takes one line."""
    tasks = benchmark.tasks()
    if len(tasks) <= 6:
        return {task.name: task.description for task in tasks}
    prefix = "".join(tasks[0].name.rpartition(":")[:2])
    targets = ", ".join(dict.fromkeys(name for task in tasks for name in (task.language, task.target or "")))
    example = "" if prefix else f", such as {tasks[0].name}"
    return {f"{prefix}A-to-B": f"{benchmark.description}. {len(tasks)} tasks{example}, among {targets}"}


def listing() -> dict[str, dict[str, str]]:
    """What each task, system, preset and metric is, installed plug-ins included."""
    built_in: dict[Kind, dict[str, str]] = {
        "task": {name: text for benchmark in BENCHMARKS for name, text in _tasks(benchmark).items()},
        "system": descriptions(),
        "metric": {name: metric.description for name, metric in METRICS.items()},
    }
    plugins = {
        kind: {name: f"A plug-in from {point.dist and point.dist.name}" for name, point in installed(kind).items()}
        for kind in built_in
    }
    return {kind: own | plugins[kind] | own for kind, own in built_in.items()} | {
        "preset": PRESETS,
        "sweep": {name: grid.description for name, grid in SWEEPS.items()},
    }
