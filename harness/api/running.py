"""Running one system on one task."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from harness.api.choices import chosen_metrics, chosen_task, execution_options, metric_names, score_floors
from harness.api.folders import Location, as_path, cache_folder, data_source
from harness.api.selection import Selection
from harness.core import ALONE, DEFAULT_SEED, System, Team
from harness.records import Run
from harness.runner import Experiment
from harness.scoring import Evaluation
from harness.stages import StageCache
from harness.terminal import stderr
from harness_baselines.catalog import create_system
from harness_tasks.sources import Sample, Source
from harness_tasks.splits import load_split
from harness_tasks.training_data import TrainingData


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


class Workbench:
    """The folders that runs use. It reads a corpus once for all of them."""

    def __init__(self, data_dir: Location | Source | None, runs_dir: Location, cache_dir: Location | None) -> None:
        self.source, self.runs_dir, self.cache_dir = data_source(data_dir), as_path(runs_dir), cache_folder(cache_dir)
        self._corpus = TrainingData(self.source, self.cache_dir)

    def plan(self, request: Request, team: Team = ALONE) -> Experiment:
        task, own = chosen_task(request.task, request.split)
        system = create_system(request.system, task, request.preset, request.settings, request.seed)
        measures, external = chosen_metrics(task, request.metrics)
        execution = execution_options(self.cache_dir, request.workers, request.sandbox)
        split = request.selection.apply(load_split(own or task, request.split, self.source, self.cache_dir))
        evaluation = Evaluation(task, split, measures, execution, external)
        corpus = TrainingData(self.source, self.cache_dir, own) if own else self._corpus
        return Experiment(system, corpus, evaluation, StageCache(self.cache_dir, team, request.reuse), self.runs_dir)

    def score(self, experiment: Experiment) -> Run:
        result = experiment.score()
        score_floors(experiment.evaluation, self.runs_dir)
        return result


def current_team() -> Team:
    """The processes that `torchrun` started with this one. Only the first of them logs."""
    if os.environ.get("WORLD_SIZE", "1") == "1" or "LOCAL_RANK" not in os.environ:
        return ALONE
    from harness_baselines.training.team import join

    team = join()
    stderr.quiet = not team.leads
    return team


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
    choices = split, preset, settings or {}, Selection.of(limit, sample, ids), seed, metric_names(metrics)
    request = Request(str(system), str(task), *choices, reuse, workers, sandbox)
    bench, team = Workbench(data_dir, runs_dir, cache_dir), current_team()
    experiment = bench.plan(request, team)
    experiment.build()
    return team.told(bench.score(experiment) if team.leads else experiment.run)
