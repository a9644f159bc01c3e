from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli import options
from harness.cli.results import print_runs
from harness.core import HarnessError


def score(
    files: Annotated[list[Path], Argument(help="Each a file or folder of predictions, or a stored run.")],
    task: Annotated[str | None, Option(help="As for `run`. A stored run has its own.")] = None,
    split: Annotated[str | None, Option(help="test or valid. By default test.")] = None,
    name: Annotated[str | None, Option(help="The system's name. By default, the file's.")] = None,
    seed: Annotated[int | None, Option(help="Runs with one name and different seeds share a row.")] = None,
    metrics: options.Metrics = "",
    references: Annotated[Path | None, Option(help="Score against this file instead of the task's data.")] = None,
    limit: options.Limit = None,
    sample: options.Sample = None,
    ids: Annotated[
        Path | None, Option(metavar="FILE", help="The examples' ids, one a line, in the file's order.")
    ] = None,
    subset: Annotated[bool, Option("--subset", help="Score just the examples that the file has.")] = False,
    column: Annotated[
        list[str] | None, Option(metavar="FIELD=NAME", help="The column of id, prediction, reference or source.")
    ] = None,
    sampled: Annotated[bool, Option("--sampled", help="Lists of candidates are samples: adds pass@k.")] = False,
    allow_missing: Annotated[bool, Option("--allow-missing", help="Count a missing prediction as wrong.")] = False,
    filter: Annotated[str | None, Option(help="Which of lm-evaluation-harness's. By default, the first.")] = None,
    workers: options.Workers = None,
    no_sandbox: options.NoSandbox = False,
    json: options.Json = False,
    data_dir: options.DataDir = None,
    runs_dir: options.RunsDir = Path("runs"),
    cache_dir: options.CacheDir = None,
) -> None:
    """Score any system's outputs and put them on the leaderboard, or score a stored run again in place."""
    import harness

    if name and len(files) > 1:
        raise HarnessError("--name names one system, so it takes one file.")
    stems = [file.stem for file in files if task and not (file / "run.json").exists()]
    stems_clash = len(set(stems)) < len(stems)
    runs = [
        harness.score(
            file,
            task,
            split=split,
            name=str(file) if stems_clash else name,
            seed=seed,
            metrics=options.listed(metrics),
            references=references,
            limit=limit,
            sample=sample,
            ids=ids,
            subset=subset,
            columns=options.mapping(column),
            sampled=sampled,
            allow_missing=allow_missing,
            filter=filter,
            workers=workers,
            sandbox=not no_sandbox,
            data_dir=data_dir,
            runs_dir=runs_dir,
            cache_dir=cache_dir,
        )
        for file in files
    ]
    print_runs(runs, runs_dir if task else runs[0].path.parent, json)
