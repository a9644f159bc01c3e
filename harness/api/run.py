"""Running one system on one task."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from harness.api.choices import chosen_metrics, chosen_task, execution_options, metric_names, score_floors
from harness.api.folders import Location, as_path, cache_folder, data_source
from harness.cache.stages import StageCache
from harness.core import DEFAULT_SEED, System
from harness.runs.records import Run
from harness.runs.runner import Experiment
from harness.runs.scoring import Evaluation
from harness.support.process_group import SINGLE_PROCESS, ProcessGroup
from harness.support.terminal import stderr
from harness_baselines.catalog import create_system
from harness_tasks.catalog import TASKS
from harness_tasks.corpora.training_data import TrainingData
from harness_tasks.data_files import DataFiles
from harness_tasks.selection import Selection
from harness_tasks.sources import Sample, Source


@dataclass(frozen=True)
class Request:
    """What `run` is asked for, in values that another process can be sent."""

    system: str
    task: str
    split: str
    preset: str | None
    settings: Mapping[str, Any]
    selection: Selection
    seed: int
    metrics: tuple[str, ...]
    reuse: bool = False
    workers: int | None = None
    sandbox: bool = True

    def checked(self) -> System:
        """Refuses any mistake that shows without the data."""
        task, _ = chosen_task(self.task, self.split)
        chosen_metrics(task, self.metrics)
        return create_system(self.system, task, self.preset, self.settings, self.seed)


class RunPlanner:
    """Turns requests into experiments in one set of folders. It reads a corpus once for all of them."""

    def __init__(self, data_dir: Location | Source | None, runs_dir: Location, cache_dir: Location | None) -> None:
        self.source, self.runs_dir, self.cache_dir = data_source(data_dir), as_path(runs_dir), cache_folder(cache_dir)
        self._corpus = TrainingData(self.source, self.cache_dir)

    def plan(self, request: Request, processes: ProcessGroup = SINGLE_PROCESS) -> Experiment:
        task, benchmark = chosen_task(request.task, request.split)
        system = create_system(request.system, task, request.preset, request.settings, request.seed)
        measures, external = chosen_metrics(task, request.metrics)
        execution = execution_options(self.cache_dir, request.workers, request.sandbox)
        split = request.selection.apply(benchmark.load(task, request.split, DataFiles(self.source, self.cache_dir)))
        evaluation = Evaluation(task, split, measures, execution, external).on_scored_examples()
        corpus = self._corpus if task.name in TASKS else TrainingData(self.source, self.cache_dir, benchmark)
        return Experiment(
            system, corpus, evaluation, StageCache(self.cache_dir, processes, request.reuse), self.runs_dir
        )

    def score(self, experiment: Experiment) -> Run:
        result = experiment.score()
        score_floors(experiment.evaluation, self.runs_dir)
        return result


def current_processes() -> ProcessGroup:
    """Returns the processes that `torchrun` started with this one. Only the first of them logs."""
    if os.environ.get("WORLD_SIZE", "1") == "1" or "LOCAL_RANK" not in os.environ:
        return SINGLE_PROCESS
    from harness_baselines.training.distributed import join

    processes = join()
    stderr.quiet = not processes.is_main
    return processes


def run(
    system: Location,
    task: Location,
    *,
    split: str = "test",
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    limit: int | None = None,
    sample: int | None = None,
    ids: Location | None = None,
    seed: int = DEFAULT_SEED,
    metrics: Iterable[str] | None = None,
    demo: bool = False,
    reuse: bool = False,
    workers: int | None = None,
    sandbox: bool = True,
    data_dir: Location | Source | None = None,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> Run:
    """Trains what is not cached, decodes the split, scores it and stores the run.

    The default preset is `paper` on a GPU and `small` without one. With `demo` it is `tiny`, on the bundled sample.
    """
    if demo:
        data_dir, preset = Sample(), preset or "tiny"
    selection = Selection.of(limit, sample, as_path(ids) if ids else None)
    request = Request(
        str(system),
        str(task),
        split,
        preset,
        settings or {},
        selection,
        seed,
        metric_names(metrics),
        reuse,
        workers,
        sandbox,
    )
    planner, processes = RunPlanner(data_dir, runs_dir, cache_dir), current_processes()
    experiment = planner.plan(request, processes)
    experiment.build()
    return processes.broadcast(planner.score(experiment) if processes.is_main else experiment.run)
