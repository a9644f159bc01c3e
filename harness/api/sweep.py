"""Many runs from one command. Each stage that they need is one job, and each run's scoring another."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from harness.api.choices import metric_names
from harness.api.folders import Location
from harness.api.run import Request, RunPlanner, current_processes
from harness.api.sweep_requests import requests_of
from harness.core import DEFAULT_SEED, HarnessError, fingerprint
from harness.runs.records import Run
from harness.runs.runner import Experiment
from harness.support.terminal import log
from harness.support.text import as_list, one_of
from harness.sweeps.grid import Grid
from harness.sweeps.jobs import Failures, Job
from harness_baselines.sweeps import SWEEPS
from harness_tasks.catalog import tasks_named
from harness_tasks.selection import Selection
from harness_tasks.sources import Source

Folders = tuple[Any, Path, Path]
"""The source of data, the runs and the cache."""


@dataclass
class Sweep:
    runs: list[Run] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Why each of the other runs failed."""
    plan: list[tuple[str, str]] = field(default_factory=list)
    """Each piece of work's state beforehand, and its name."""


def sweep(
    name: str | None = None,
    *,
    systems: Iterable[Location] = (),
    tasks: Iterable[Location] = (),
    seeds: Iterable[int] = (),
    settings: Mapping[str, Any] | None = None,
    split: str | None = None,
    preset: str = "paper",
    limit: int | None = None,
    metrics: Iterable[str] | None = None,
    reuse: bool = False,
    workers: int | None = None,
    sandbox: bool = True,
    dry_run: bool = False,
    processes: int | None = None,
    slurm: bool = False,
    gpu_job: Mapping[str, Any] | None = None,
    cpu_job: Mapping[str, Any] | None = None,
    data_dir: Location | Source | None = None,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> Sweep:
    """Runs every system on every task that it can do, for each seed and each choice from the lists in `settings`."""
    named = SWEEPS[one_of(name, SWEEPS, "sweep")] if name else Grid()
    if (gpu_job or cpu_job) and not slurm:
        raise HarnessError("--gpu-job and --cpu-job are for --slurm.")
    if current_processes().size > 1:
        raise HarnessError("A sweep starts its own processes, one for each GPU. Run it without torchrun.")
    choices = {key: each if isinstance(each, list | range) else [each] for key, each in (settings or {}).items()}
    systems, tasks = ([*map(str, as_list(names))] for names in (systems, tasks))
    tasks = [task for name in tasks for task in tasks_named(str(name))]
    grid = Grid("", systems or named.systems, tasks or named.tasks, {**named.settings, **choices})
    common: dict[str, Any] = {"split": split or named.split, "preset": preset, "selection": Selection.of(limit)}
    common |= {"metrics": metric_names(metrics), "reuse": reuse, "workers": workers, "sandbox": sandbox}
    requests = dict(requests_of(grid, as_list(seeds) or [DEFAULT_SEED], common, strict=choices))

    planner, result = RunPlanner(data_dir, runs_dir, cache_dir), Sweep()
    experiments = {}
    for label, request in requests.items():
        try:
            experiments[label] = planner.plan(request)
        except HarnessError as error:
            result.failures[label] = str(error)
    folders = planner.source, planner.runs_dir, planner.cache_dir
    work: dict[str, tuple[str, Job]] = {}
    for label, experiment in experiments.items():
        for state, job in _jobs(label, requests[label], experiment, folders):
            work.setdefault(job.key, (state, job))
    result.plan = [(state, job.name) for state, job in work.values()]
    if dry_run:
        return result

    planner.runs_dir.mkdir(parents=True, exist_ok=True)
    jobs = [job for state, job in work.values() if state != "cached"]
    if slurm:
        from harness.sweeps.slurm import run_on_slurm

        failures = run_on_slurm(jobs, planner.cache_dir / "slurm", gpu_job or {}, cpu_job or {})
    else:
        failures = _run_here(jobs, experiments.values(), processes)
    for label, experiment in experiments.items():
        if cause := failures.get(_scoring_key(requests[label], experiment)):
            result.failures[label] = cause
        else:
            result.runs.append(Run.load(experiment.folder()))
    return result


def _jobs(label: str, request: Request, experiment: Experiment, folders: Folders) -> Iterator[tuple[str, Job]]:
    private = (request,)  # Its system and settings may hold a key.
    states = {stage.key: experiment.cache.state(stage) for stage in experiment.stages}
    pending = frozenset(key for key, state in states.items() if state != "cached")
    for stage in experiment.stages:
        after = pending & {parent.key for parent in stage.parents}
        work = partial(_build, folders, stage.key)
        yield states[stage.key], Job(stage.key, f"{stage.name} ({label})", work, after, stage.on_device, private)
    job = Job(_scoring_key(request, experiment), f"score {label}", partial(_score, folders), pending, False, private)
    yield "cached" if experiment.is_finished() else "will run", job


def _scoring_key(request: Request, experiment: Experiment) -> str:
    return fingerprint([str(experiment.run.path.resolve()), request.metrics])


def _run_here(jobs: Sequence[Job], experiments: Collection[Experiment], processes: int | None) -> Failures:
    from harness.sweeps.local import run_locally

    if not any(job.on_device for job in jobs):
        return run_locally(jobs, [], processes)
    from harness_baselines.training.distributed import visible_gpus

    stages = {stage.key: stage for each in experiments for stage in each.stages}
    pending = [stages[job.key] for job in jobs if job.key in stages]
    trained = next((each.plan for each in experiments if any(stage.operations for stage in each.stages)), None)
    if not (gpus := visible_gpus()) and trained and (warning := trained.warning(pending)):
        log(warning, "bold yellow")
    return run_locally(jobs, gpus, processes)


_planner = cache(RunPlanner)
"""A job's process serves one sweep, so it may keep what it has read."""


def _build(folders: Folders, key: str, request: Request) -> None:
    experiment = _planner(*folders).plan(request, current_processes())
    stage = next((stage for stage in experiment.stages if stage.key == key), None)
    if stage is None:
        raise HarnessError("Its data or its files have changed since the sweep began. Run the sweep again.")
    for each in stage.lineage():
        experiment.cache.need(each)


def _score(folders: Folders, request: Request) -> None:
    planner = _planner(*folders)
    experiment = planner.plan(request)
    for stage in experiment.stages:
        experiment.cache.need(stage)
    planner.score(experiment)
