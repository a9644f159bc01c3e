from dataclasses import asdict
from json import dumps
from typing import Annotated

from typer import Option

from harness.cli import options


def audit(
    task: options.Task,
    split: options.Split = "test",
    limit: options.Limit = None,
    mutants: Annotated[int, Option(min=0, help="How many to make of each sound reference.")] = 2,
    workers: options.Workers = None,
    no_sandbox: options.NoSandbox = False,
    json: Annotated[bool, Option("--json", help="Print one object, with every id.")] = False,
    data_dir: options.DataDir = None,
    cache_dir: options.CacheDir = None,
) -> None:
    """Report a translation task's own faults, and how many slips each execution score catches."""
    import harness
    from harness.support.terminal import stdout
    from harness_leaderboard.reports.audit import render_audit

    result = harness.audit(
        task,
        split=split,
        limit=limit,
        mutants=mutants,
        workers=workers,
        sandbox=not no_sandbox,
        data_dir=data_dir,
        cache_dir=cache_dir,
    )
    if json:
        print(dumps(asdict(result)))
    else:
        stdout.print(render_audit(result))
