from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from harness.cli import options
from harness.cli.results import print_runs
from harness.core import HarnessError

_HOLD_COMMAS = ("languages", "template", "extra")

JobOptions = Annotated[list[str] | None, Option(metavar="OPTION=VALUE", help="An option of sbatch for these jobs.")]


def sweep(
    name: Annotated[str | None, Argument(help="A sweep from `harness list`. Options replace its parts.")] = None,
    system: Annotated[list[str] | None, Option(help="Several, separated by commas or each with --system.")] = None,
    task: Annotated[list[str] | None, Option(help="Several, in the same way.")] = None,
    seed: Annotated[list[str] | None, Option(help="Several, in the same way. By default 42.")] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=A,B", help="Values to try in each system that has KEY, or in one: SYSTEM.KEY."),
    ] = None,
    split: Annotated[str | None, Option(help="test or valid. By default the sweep's, or test.")] = None,
    preset: options.Preset = "paper",
    limit: options.Limit = None,
    metrics: options.Metrics = "",
    reuse: options.Reuse = False,
    workers: options.Workers = None,
    no_sandbox: options.NoSandbox = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the plan, and train nothing.")] = False,
    processes: Annotated[int | None, Option(min=1, help="Models at once. By default one for each GPU.")] = None,
    slurm: Annotated[bool, Option("--slurm", help="Submit each stage, and each scoring, as a Slurm job.")] = False,
    gpu_job: JobOptions = None,
    cpu_job: JobOptions = None,
    json: options.Json = False,
    data_dir: options.DataDir = None,
    runs_dir: options.RunsDir = Path("runs"),
    cache_dir: options.CacheDir = None,
) -> None:
    """Run systems by tasks by seeds by settings, and show their tables. Exits 1 if a run fails; repeat it to resume."""
    import harness
    from harness.support.terminal import log, plain

    choices: dict[str, list[str]] = {}
    for key, values in options.pairs(settings):
        choices.setdefault(key, []).extend([values] if key.endswith(_HOLD_COMMAS) else options.listed(values) or [""])
    if not all(map(str.isdecimal, _several(seed))):
        raise HarnessError("--seed takes whole numbers, such as 1,2,3.")
    result = harness.sweep(
        name,
        systems=_several(system),
        tasks=_several(task),
        seeds=map(int, _several(seed)),
        settings=choices,
        split=split,
        preset=preset,
        limit=limit,
        metrics=options.listed(metrics),
        reuse=reuse,
        workers=workers,
        sandbox=not no_sandbox,
        dry_run=dry_run,
        processes=processes,
        slurm=slurm,
        gpu_job=dict(options.pairs(gpu_job)),
        cpu_job=dict(options.pairs(cpu_job)),
        data_dir=data_dir,
        runs_dir=runs_dir,
        cache_dir=cache_dir,
    )
    if dry_run:
        print(*(f"{state:<12}{plain(work)}\n" for state, work in result.plan), sep="", end="")
    if result.runs:
        print_runs(result.runs, runs_dir, json)
    for cause in dict.fromkeys(result.failures.values()):
        log(f"Failed: {'; '.join(run for run, own in result.failures.items() if own == cause)}. {cause}", "red")
    raise Exit(int(bool(result.failures)))


def _several(values: list[str] | None) -> list[str]:
    """A command line may hold commas of its own."""
    return [each for value in values or [] for each in ([value] if "command:" in value else options.listed(value))]
