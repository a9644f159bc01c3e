"""Scoring outputs that were made elsewhere."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.api.choices import chosen_metrics, chosen_task, execution_options, score_floors
from harness.api.folders import Location, as_path, cache_folder, data_source
from harness.core import DEFAULT_SPLIT, HarnessError, Split
from harness.predictions import Outputs, entry, read_outputs, read_references
from harness.predictions.alignment import with_the_splits_ids
from harness.predictions.values import text_of, tidied
from harness.runs import runner
from harness.runs.records import Run
from harness.runs.scoring import Evaluation
from harness.support.terminal import log
from harness_tasks.data_files import DataFiles
from harness_tasks.recognition import OutputsCheck
from harness_tasks.references import given_split
from harness_tasks.selection import Selection
from harness_tasks.sources import Source

Predictions = Location | Sequence[str | Sequence[str]] | Mapping[Any, str | Sequence[str]]


def score(
    predictions: Predictions | Run,
    task: Location | None = None,
    *,
    split: str | None = None,
    name: str | None = None,
    metrics: Iterable[str] | None = None,
    references: Location | None = None,
    limit: int | None = None,
    sample: int | None = None,
    ids: Location | None = None,
    subset: bool = False,
    columns: Mapping[str, str] | None = None,
    seed: int | None = None,
    sampled: bool = False,
    allow_missing: bool = False,
    filter: str | None = None,
    workers: int | None = None,
    sandbox: bool = True,
    data_dir: Location | Source | None = None,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> Run:
    """Scores outputs (a file, a folder, a list in the split's order, or a mapping from ids) and stores the run.

    A stored run is scored again in place, and takes only `metrics` and the options of execution and of folders.
    """
    cache, execution = cache_folder(cache_dir), execution_options(cache_folder(cache_dir), workers, sandbox)
    if stored := _stored_run(predictions, task, as_path(runs_dir)):
        from harness.api.rescoring import rescore

        fixed: dict[str, object] = {"name": name, "references": references, "limit": limit, "sample": sample}
        fixed |= {
            "ids": ids,
            "subset": subset,
            "column": columns,
            "seed": seed is not None,
            "sampled": sampled,
            "filter": filter,
        }
        fixed |= {"task": task not in (None, stored.task), "split": split not in (None, stored.split)}
        if option := next((option for option, given in fixed.items() if given), None):
            raise HarnessError(f"{stored.path} is a stored run, so --{option} cannot be changed.")
        return rescore(stored, metrics, execution, data_source(data_dir))

    assert task is not None and not isinstance(predictions, Run)
    split, selection = split or DEFAULT_SPLIT, Selection.of(limit, sample, as_path(ids) if ids else None)
    chosen, benchmark = chosen_task(task, split)
    measures, external = chosen_metrics(chosen, metrics)
    if sampled and not any(metric.executes for metric in measures):
        raise HarnessError("--sampled adds pass@k to the metric ca or equivalence, and neither is to be scored.")
    outputs = tidied(_outputs(predictions, filter, columns, split))
    if references is None:
        whole = benchmark.load(chosen, split, DataFiles(data_source(data_dir), cache))
    else:
        whole = given_split(chosen, split, read_references(as_path(references), columns, split), str(references))

    def other_split() -> Split | None:
        if references is None:
            with suppress(HarnessError):
                return benchmark.load(
                    chosen, "valid" if split == "test" else "test", DataFiles(data_source(data_dir), cache)
                )
        return None

    outputs, has_samples = with_the_splits_ids(outputs, [example.id for example in whole.examples], sampled)
    outputs, examples = selection.fit(outputs, whole, subset, other_split)
    aligned, notes = OutputsCheck(outputs, chosen, examples, other_split, references is not None).fit(
        limit, allow_missing
    )
    for note in notes:
        log(f"{outputs.origin}: {note}", "yellow")
    examples = selection.first(examples)
    evaluation = Evaluation(chosen, examples, measures, execution, external, has_samples)
    noted = replace(evaluation, split=replace(examples, notes=(*examples.notes, *notes)))
    name = name or Path(Path(outputs.origin).resolve().name.removesuffix(".gz")).stem
    result = runner.score_outputs(name, seed, aligned, noted, as_path(runs_dir))
    score_floors(evaluation, as_path(runs_dir))
    return result


def _stored_run(given: Predictions | Run, task: Location | None, runs_dir: Path) -> Run | None:
    from harness.api.stored_runs import find_run

    if isinstance(given, Run):
        return Run.load(given.path)
    if isinstance(given, str | os.PathLike):
        path = as_path(given)
        if (path / "run.json").is_file() or (task is None and not path.exists()):
            return find_run(path, runs_dir)
    if task is None:
        raise HarnessError("Pass --task, which only a stored run can do without.")
    return None


def _outputs(predictions: Predictions, filter: str | None, columns: Mapping[str, str] | None, split: str) -> Outputs:
    if isinstance(predictions, str | os.PathLike):
        outputs = read_outputs(as_path(predictions), filter, columns, split)
        return outputs._replace(origin=str(predictions)) if as_path(predictions).is_dir() else outputs
    if isinstance(predictions, Mapping):
        entries = [entry(str(id), text_of(value), f"predictions[{id!r}]") for id, value in predictions.items()]
    else:
        entries = [entry(None, text_of(value), f"predictions[{row}]") for row, value in enumerate(predictions)]
    return Outputs("predictions", entries)
