"""Trying out an installation: the demo, and what `harness doctor` checks."""

from collections.abc import Mapping
from typing import Any

from harness.api.folders import Location, cache_folder
from harness.api.outputs import score
from harness.api.running import run
from harness.core import ExecutionOptions, HarnessError
from harness.metrics import METRICS
from harness.records import Run
from harness.terminal import log
from harness_tasks.catalog import TASKS
from harness_tasks.sources import Sample
from harness_tasks.splits import sample_translations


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
    outputs = sample_translations().items()
    return runs + [score(each, "java-to-python", name=name, metrics=metrics, **folders) for name, each in outputs]


def check_execution(language: str, cache_dir: Location | None = None) -> str:
    """Runs a correct program in the sandbox, and names the toolchain."""
    from harness.execution.judge import Judge

    judge = Judge(language, ExecutionOptions(cache_folder(cache_dir)))
    judge.prove()
    return f"{judge.toolchain.version}, sandboxed"


def describe_hardware() -> Mapping[str, str]:
    """How training would run on this machine. Imports torch."""
    from harness_baselines.modeling.hardware import Hardware, driver_fault

    if fault := driver_fault():
        raise HarnessError(fault)
    return Hardware.detect().abilities()
