from pathlib import Path
from typing import Annotated

from typer import Option

from harness.cli import options
from harness.cli.results import print_runs
from harness.core import DEFAULT_SEED


def run(
    system: options.System,
    task: options.Task,
    split: options.Split = "test",
    preset: Annotated[str | None, Option(help="paper, small or tiny. By default paper on a GPU, else small.")] = None,
    demo: Annotated[bool, Option("--demo", help="Try it offline: the tiny preset on a bundled sample.")] = False,
    settings: options.Settings = None,
    limit: options.Limit = None,
    sample: options.Sample = None,
    ids: options.Ids = None,
    seed: Annotated[int, Option(help="Decides initial weights, data order and dropout.")] = DEFAULT_SEED,
    metrics: options.Metrics = "",
    reuse: options.Reuse = False,
    workers: options.Workers = None,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
    data_dir: options.DataDir = None,
    runs_dir: options.RunsDir = Path("runs"),
    cache_dir: options.CacheDir = None,
) -> None:
    """Train a system, decode a split, score it, and show its leaderboard and errors. The same command resumes."""
    import harness
    from harness.api.run import current_processes
    from harness.support.terminal import stdout
    from harness_leaderboard.reports.errors import Breakdown

    result = harness.run(
        system,
        task,
        split=split,
        preset=preset,
        demo=demo,
        settings=options.mapping(settings),
        limit=limit,
        sample=sample,
        ids=ids,
        reuse=reuse,
        workers=workers,
        sandbox=not no_sandbox,
        seed=seed,
        metrics=options.listed(metrics),
        data_dir=data_dir,
        runs_dir=runs_dir,
        cache_dir=cache_dir,
    )
    if current_processes().is_main:
        print_runs([result], runs_dir, json)
        if not json:
            stdout.print(Breakdown.of(result, result.rows()).summary())
