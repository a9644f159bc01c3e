"""Finding stored runs."""

from harness.api.folders import Location, as_path
from harness.runs import records
from harness.runs.records import Run

RunLike = Run | Location


def load_runs(runs_dir: Location = "runs") -> list[Run]:
    """Every readable run in a folder."""
    return records.load_runs(as_path(runs_dir))


def find_run(run: RunLike, runs_dir: Location = "runs") -> Run:
    """Finds a run by its folder, its folder's name, or its system's name if only one run has that."""
    return run if isinstance(run, Run) else records.find_run(str(run), as_path(runs_dir))
