"""What `harness doctor` checks."""

from collections.abc import Mapping

from harness.api.folders import Location, cache_folder
from harness.core import ExecutionOptions, HarnessError


def check_execution(language: str, cache_dir: Location | None = None) -> str:
    """Runs a correct program in the sandbox, and names the toolchain."""
    from harness.judging.pool import WorkerPool

    pool = WorkerPool(language, ExecutionOptions(cache_folder(cache_dir)))
    pool.prove()
    return f"{pool.toolchain.version}, sandboxed"


def describe_hardware() -> Mapping[str, str]:
    """How training would run on this machine. Imports torch."""
    from harness_baselines.modeling.hardware import Hardware, driver_fault

    if fault := driver_fault():
        raise HarnessError(fault)
    return Hardware.detect().abilities()
