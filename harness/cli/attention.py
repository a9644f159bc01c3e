from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli import options


def attention(
    runs: Annotated[list[str], Argument(help="Runs of fusion or advfusion: each a folder, or a system's name.")],
    example: Annotated[
        str | None, Option(metavar="ID", help="The heatmap's function. By default, a short one.")
    ] = None,
    snippet: Annotated[Path | None, Option(metavar="FILE", help="Your own function for the heatmap.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the figures: .png, .svg or .pdf.")] = None,
    runs_dir: options.RunsDir = Path("runs"),
    cache_dir: options.CacheDir = None,
) -> None:
    """Show each language adapter's share of the fusion's attention, by layer and by token."""
    import harness
    from harness.support.terminal import stdout
    from harness_leaderboard.reports.attention import render

    results = harness.attention(
        *runs, example=example, snippet=snippet, plot=plot, runs_dir=runs_dir, cache_dir=cache_dir
    )
    stdout.print(render(results))
