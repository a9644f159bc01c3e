"""Testing whether two runs differ."""

from harness.api.folders import Location
from harness.api.stored_runs import RunLike, find_run
from harness_leaderboard.reports.comparison import Comparison


def compare(
    a: RunLike, b: RunLike, *, metric: str | None = None, examples: int = 5, runs_dir: Location = "runs"
) -> Comparison:
    """Paired tests of B against A, and the `examples` that gain and lose most by `metric`."""
    return Comparison.of(find_run(a, runs_dir), find_run(b, runs_dir), metric, examples)
