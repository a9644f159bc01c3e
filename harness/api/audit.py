"""The audit of a translation task."""

from harness.api.choices import chosen_task, execution_options
from harness.api.folders import Location, cache_folder, data_source
from harness.judging import audit as auditing
from harness_tasks.data_files import DataFiles
from harness_tasks.selection import Selection
from harness_tasks.sources import Source


def audit(
    task: str,
    *,
    split: str = "test",
    limit: int | None = None,
    mutants: int = 2,
    workers: int | None = None,
    sandbox: bool = True,
    data_dir: Location | Source | None = None,
    cache_dir: Location | None = None,
) -> auditing.Audit:
    """Finds a translation task's own faults. `mutants` is how many are made of each sound reference."""
    chosen, benchmark = chosen_task(task, split)
    files = DataFiles(data_source(data_dir), cache_folder(cache_dir))
    examples = Selection.of(limit).apply(benchmark.load(chosen, split, files))
    return auditing.audit(chosen, examples, execution_options(files.cache_dir, workers, sandbox), mutants)
