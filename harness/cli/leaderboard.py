from pathlib import Path
from typing import Annotated

from typer import Option

from harness.cli import options


def leaderboard(
    task: Annotated[str | None, Option(help="Show only this task.")] = None,
    format: Annotated[str, Option(help="table, markdown, latex, csv or json.")] = "table",
    html: Annotated[Path | None, Option(metavar="DIR", help="Also write a site that works from disk.")] = None,
    published: Annotated[
        bool | None, Option(help="Add the papers' numbers. By default, where an official test split is shown.")
    ] = None,
    floors: Annotated[bool, Option(help="Show what no model at all scores on the same examples.")] = True,
    runs_dir: options.RunsDir = Path("runs"),
) -> None:
    """Rank the stored runs, with intervals and paired tests."""
    import harness
    from harness.support.terminal import log, stdout

    board = harness.leaderboard(task, published=published, floors=floors, runs_dir=runs_dir)
    if format == "table":
        stdout.print(board)
    else:
        print(board.format(format), end="")
    if all(table.published for table in board.tables):
        log(f"No runs{f' of {task}' if task else ''} in {runs_dir}. Make one with `harness run` or `harness score`.")
    if html:
        log(f"Open {board.html(html)}")
