"""The audit of a translation task."""

from typing import TYPE_CHECKING

from harness.api.choices import chosen_task, execution_options
from harness.api.folders import Location, cache_folder, data_source
from harness.api.selection import Selection
from harness_tasks.sources import Source
from harness_tasks.splits import load_split

if TYPE_CHECKING:
    from harness.auditing import Audit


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
) -> "Audit":
    """A translation task's own faults. `mutants` is how many are made of each sound reference."""
    from harness.auditing import audit

    (chosen, own), cache = chosen_task(task, split), cache_folder(cache_dir)
    return audit(
        chosen,
        Selection.of(limit).apply(load_split(own or chosen, split, data_source(data_dir), cache)),
        execution_options(cache, workers, sandbox),
        mutants,
    )
