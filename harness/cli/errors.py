from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli import options


def errors(
    runs: Annotated[list[str], Argument(help="Each a run's folder, or a system's name.")],
    subtypes: Annotated[int, Option(min=0, help="How many sub-types to list for each category.")] = 5,
    runs_dir: options.RunsDir = Path("runs"),
) -> None:
    """Break down runs' errors by category, and their scores by the code's length, side by side."""
    import harness
    from harness.support.terminal import stdout

    stdout.print(harness.errors(*runs, subtypes=subtypes, runs_dir=runs_dir))
