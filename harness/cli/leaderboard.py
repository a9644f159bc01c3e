import json
from pathlib import Path
from typing import Annotated

from typer import Option

from harness.cli import options
from harness.cli.results import as_json
from harness.core import known


def leaderboard(
    task: Annotated[str | None, Option(help="Show only this task.")] = None,
    format: Annotated[str, Option(help="table or json.")] = "table",
    runs_dir: options.RunsDir = Path("runs"),
) -> None:
    """Rank the stored runs."""
    from harness import api
    from harness.terminal import log, stdout

    known(format, ("table", "json"), "format")
    boards = api.leaderboard(task, runs_dir=runs_dir)
    if format == "json":
        rows = [
            {"metric": board.metric, "rank": rank, **as_json(run)} for board in boards for rank, run in board.ranked()
        ]
        print(json.dumps(rows))
    elif boards:
        stdout.print(api.render(boards))
    else:
        log(f"No runs{f' of {task}' if task else ''} in {runs_dir}. Make one with `harness run` or `harness score`.")
