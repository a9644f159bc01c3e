from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli import options


def probe(
    models: Annotated[list[str], Argument(help="Each a run, whose every stage is probed, a checkpoint or a hub name.")],
    split: options.Split = "test",
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw a few pairs of functions: .png, .svg or .pdf.")
    ] = None,
    data_dir: options.DataDir = None,
    runs_dir: options.RunsDir = Path("runs"),
    cache_dir: options.CacheDir = None,
) -> None:
    """Measure how often a translator's nearest Java function to a Python one is not its translation."""
    import harness
    from harness.support.terminal import stdout
    from harness_leaderboard.reports.terminal import render_probes

    probes = harness.probe(models, split=split, plot=plot, data_dir=data_dir, runs_dir=runs_dir, cache_dir=cache_dir)
    stdout.print(render_probes(probes))
