from pathlib import Path

from harness.cli import options
from harness.cli.results import print_runs


def demo(runs_dir: options.RunsDir = Path("runs/demo"), cache_dir: options.CacheDir = None) -> None:
    """Train, score and rank five summarizers on a bundled sample, offline, in about two minutes."""
    import harness
    from harness.api.demo import demo as run_demo
    from harness.support.terminal import stdout

    runs = run_demo(runs_dir=runs_dir, cache_dir=cache_dir)
    print_runs(runs, runs_dir)
    if executed := [run for run in runs if run.outcomes]:
        stdout.print("", harness.errors(*executed, subtypes=2))
