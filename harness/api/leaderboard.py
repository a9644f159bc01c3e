"""Ranking the stored runs."""

from collections.abc import Sequence

from harness.api.folders import Location, as_path
from harness.api.stored_runs import load_runs
from harness.runs import records
from harness.runs.records import Run
from harness_leaderboard.leaderboard import Leaderboard


def leaderboard(
    task: str | None = None,
    *,
    published: bool | None = None,
    floors: bool = True,
    holding: Sequence[Run] | None = None,
    runs_dir: Location = "runs",
) -> Leaderboard:
    """The stored runs, ranked among those that they can be compared with. `holding` keeps these runs' columns."""
    runs = load_runs(runs_dir)
    if task and task not in {run.task for run in runs}:
        from harness_tasks.catalog import find_task

        task = find_task(task)[0].name
    return Leaderboard.of(
        runs, load_runs(as_path(runs_dir) / records.FLOORS) if floors else [], task, published, holding
    )
