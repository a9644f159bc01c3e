"""Where runs went wrong."""

from harness.api.folders import Location
from harness.api.stored_runs import RunLike, find_run
from harness_leaderboard.reports.errors import Errors


def errors(*runs: RunLike, subtypes: int = 5, runs_dir: Location = "runs") -> Errors:
    """Returns each example's category, and the score by the source's length."""
    return Errors.of([find_run(run, runs_dir) for run in runs], subtypes)
