"""All that can be named on the command line."""

from harness.metrics import METRICS
from harness.support.plugins import Kind, installed
from harness_baselines.catalog import descriptions
from harness_baselines.entries import PRESETS
from harness_baselines.sweeps import SWEEPS
from harness_tasks.catalog import TASKS


def listing() -> dict[str, dict[str, str]]:
    """What each task, system, preset and metric is, installed plug-ins included."""
    built_in: dict[Kind, dict[str, str]] = {
        "task": {name: task.description for name, task in TASKS.items()},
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
