"""Several systems on the bundled sample, offline."""

from typing import Any

from harness.api.doctor import check_execution
from harness.api.folders import Location
from harness.api.run import run
from harness.api.score import score
from harness.core import HarnessError
from harness.metrics import METRICS
from harness.runs.records import Run
from harness.support.terminal import log
from harness_tasks.benchmarks.sample.problems import example_outputs
from harness_tasks.catalog import TASKS
from harness_tasks.sources import Sample


def demo(*, runs_dir: Location = "runs/demo", cache_dir: Location | None = None) -> list[Run]:
    """Runs five summarizers with the tiny preset, and scores two sets of translations, all on the bundled sample."""
    folders: dict[str, Any] = {"data_dir": Sample(), "runs_dir": runs_dir, "cache_dir": cache_dir}
    summarizers = "advfusion", "fusion", "task-adapter", "codebert", "polyglot"
    runs = [run(system, "ruby-summ", preset="tiny", **folders) for system in summarizers]
    try:
        for language in ("java", "python"):
            check_execution(language, cache_dir)
        metrics = None
    except HarnessError as error:
        log(f"The translations are not executed. {error}", "yellow")
        metrics = [name for name in TASKS["java-to-python"].metrics if not METRICS[name].executes]
    outputs = example_outputs().items()
    return runs + [score(each, "java-to-python", name=name, metrics=metrics, **folders) for name, each in outputs]
