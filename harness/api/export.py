"""Taking a trained system out of the cache."""

from pathlib import Path

from harness.api.folders import Location, as_path, cache_folder
from harness.api.stored_runs import RunLike, find_run
from harness.cache.stages import StageCache


def export(run: RunLike, folder: Location, *, runs_dir: Location = "runs", cache_dir: Location | None = None) -> Path:
    """Copies a run's trained model to a new folder, which is then a system."""
    from harness_baselines.external.exported import export

    export(find_run(run, runs_dir), StageCache(cache_folder(cache_dir)), as_path(folder))
    return as_path(folder)
