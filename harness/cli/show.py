from pathlib import Path
from typing import Annotated

from typer import Argument

from harness.cli import options


def show(
    run: Annotated[str, Argument(help="A run's folder, or a system's name.")],
    id: Annotated[str | None, Argument(help="An example's id.")] = None,
    runs_dir: options.RunsDir = Path("runs"),
) -> None:
    """Show a run, or one example's source, candidate, reference and diagnostic."""
    import harness
    from harness.support.terminal import stdout
    from harness_leaderboard.reports.details import render_example, render_run

    found = harness.find_run(run, runs_dir)
    stdout.print(render_run(found) if id is None else render_example(found, id))
