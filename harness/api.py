"""The public Python API, and the only place where tasks, systems and the leaderboard meet."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from harness import records, runner
from harness.core import Example, HarnessError, Metric, Split, Task, known
from harness.metrics import METRICS
from harness.predictions import Entry, align, entry, read_entries
from harness.records import Run
from harness.stages import StageCache
from harness_baselines.catalog import PRESETS, SYSTEMS, create_system
from harness_leaderboard.ranking import Board, rank
from harness_leaderboard.tables import render
from harness_tasks.catalog import EVALUATION_SPLITS, TASKS
from harness_tasks.sources import Folder, Hub, Sample, Source
from harness_tasks.summarization import Summaries, evaluation_split

__all__ = ["METRICS", "PRESETS", "SYSTEMS", "TASKS", "HarnessError", "Run", "load_runs", "render", "run", "score"]

Location = str | os.PathLike[str]
Predictions = Location | Sequence[str | Sequence[str]] | Mapping[Any, str | Sequence[str]]


def run(
    system: str,
    task: str,
    *,
    split: str = "test",
    preset: str = "paper",
    settings: Mapping[str, Any] | None = None,
    limit: int | None = None,
    seed: int = 42,
    data_dir: Location | Source | None = None,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> Run:
    """Trains what is not cached, decodes the split, scores it and stores the run."""
    chosen = _task(task, split, limit)
    trainable = create_system(system, preset, settings or {}, seed)
    cache = StageCache(cache_folder(cache_dir))
    data = Summaries(data_source(data_dir), cache)
    examples = _first(data.split(chosen.language, split), limit)
    return runner.run_system(trainable, chosen, examples, data, _metrics(chosen), cache, _path(runs_dir))


def score(
    predictions: Predictions,
    task: str,
    *,
    split: str = "test",
    name: str | None = None,
    metrics: Iterable[str] | None = None,
    references: Location | None = None,
    limit: int | None = None,
    allow_missing: bool = False,
    data_dir: Location | Source | None = None,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> Run:
    """Scores outputs (a file, a folder, a list in the split's order, or a mapping from ids) and stores the run."""
    chosen = _task(task, split, limit)
    measures = _metrics(chosen, metrics)
    origin, entries = _entries(predictions)
    if references is None:
        examples = Summaries(data_source(data_dir), StageCache(cache_folder(cache_dir))).split(chosen.language, split)
    else:
        examples = evaluation_split(chosen.language, split, _references(_path(references)), str(references))
    ids = [example.id for example in examples.examples]
    aligned = align(entries, ids, origin, limit=limit, allow_missing=allow_missing)
    name = name or Path(origin).resolve().stem
    return runner.score_outputs(name, aligned, chosen, _first(examples, limit), measures, _path(runs_dir))


def load_runs(runs_dir: Location = "runs") -> list[Run]:
    """Every readable run in a folder."""
    return records.load_runs(_path(runs_dir))


def leaderboard(
    task: str | None = None, *, runs_dir: Location = "runs", holding: Sequence[Run] | None = None
) -> list[Board]:
    """The stored runs, ranked among those that they can be compared with; `holding` keeps these runs' boards."""
    if task is not None:
        known(task, TASKS, "task")
    boards = rank(run for run in load_runs(runs_dir) if task in (None, run.task))
    return [board for board in boards if holding is None or any(board.holds(run) for run in holding)]


def demo(*, runs_dir: Location = "runs/demo", cache_dir: Location | None = None) -> list[Run]:
    """Runs every system, with the tiny preset, on the bundled sample."""
    return [
        run(system, "ruby-summ", preset="tiny", data_dir=Sample(), runs_dir=runs_dir, cache_dir=cache_dir)
        for system in SYSTEMS
    ]


def describe_hardware() -> Mapping[str, str]:
    """How training would run on this machine. Imports torch."""
    from harness_baselines.modeling.hardware import Hardware

    return Hardware.detect().abilities()


def cache_folder(cache_dir: Location | None = None) -> Path:
    return _path(cache_dir or os.environ.get("HARNESS_CACHE_DIR") or platformdirs.user_cache_path("code-harness"))


def data_source(data_dir: Location | Source | None = None) -> Source:
    chosen = data_dir or os.environ.get("HARNESS_DATA_DIR") or Hub()
    return Folder(_path(chosen)) if isinstance(chosen, str | os.PathLike) else chosen


def _path(location: Location) -> Path:
    return Path(location).expanduser()


def _task(name: str, split: str, limit: int | None) -> Task:
    known(split, EVALUATION_SPLITS, "split")
    if limit is not None and limit < 1:
        raise HarnessError("The limit must be at least 1.")
    return TASKS[known(name, TASKS, "task")]


def _metrics(task: Task, names: Iterable[str] | None = None) -> list[Metric]:
    return [METRICS[known(name, task.metrics, f"{task.name} metric")] for name in names or task.metrics]


def _first(split: Split, limit: int | None) -> Split:
    if limit is None or limit >= len(split.examples):
        return split
    note = f"first {limit:,} of {len(split.examples):,} examples"
    return replace(split, examples=split.examples[:limit], official=False, notes=(*split.notes, note))


def _entries(predictions: Predictions) -> tuple[str, list[Entry]]:
    if isinstance(predictions, str | os.PathLike):
        return str(predictions), read_entries(_path(predictions))
    if isinstance(predictions, Mapping):
        return "predictions", [entry(id, value, f"predictions[{id!r}]") for id, value in predictions.items()]
    return "predictions", [entry(None, value, f"predictions[{row}]") for row, value in enumerate(predictions)]


def _references(path: Path) -> list[Example]:
    entries = read_entries(path)
    while entries and entries[-1].id is None and not entries[-1].candidates[0].strip():
        entries.pop()
    examples = {}
    for row, (id, texts) in enumerate(entries):
        id = str(row) if id is None else id
        if id in examples or len(texts) != 1 or not texts[0].strip():
            raise HarnessError(f"{path} must have exactly one reference for each id, and for {id[:40]!r} it does not.")
        examples[id] = Example(id, "", " ".join(texts[0].split()))
    if not examples:
        raise HarnessError(f"{path} holds no references.")
    return list(examples.values())
