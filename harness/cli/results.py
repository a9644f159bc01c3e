"""How finished runs are printed."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness import Run


def as_json(run: "Run") -> dict[str, Any]:
    return {"path": str(run.path.resolve()), **run.model_dump(mode="json")}


def print_runs(runs: Sequence["Run"], runs_dir: Path, in_json: bool = False) -> None:
    import harness
    from harness.support.terminal import log, stdout

    for run in runs:
        log(f"Stored {run.path}")
    if in_json:
        print(*(json.dumps(as_json(run)) for run in runs), sep="\n")
    else:
        stdout.print(harness.leaderboard(published=False, holding=runs, runs_dir=runs_dir))
