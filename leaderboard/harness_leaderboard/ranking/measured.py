"""From stored runs to tables: which runs are seeds of one system, which can be compared, and how they differ."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np

from harness.core import HarnessError
from harness.metrics.base import EXTERNAL
from harness.metrics.bootstrap import SIGNIFICANCE, interval, over_seeds, paired_p_value
from harness.runs.records import Run
from harness.support.terminal import log
from harness_leaderboard.ranking.tables import UNOFFICIAL, Cell, Column, Row, ScoreTable, family, ordered_rows

Variant = tuple[str, str, bool, int]
"""A system's name, its settings but the seed, whether it trained on official data, and a number to tell apart runs
that have all those in common and yet are not seeds of each other."""


def measured_tables(runs: Iterable[Run], holding: Sequence[Run] | None = None) -> list[ScoreTable]:
    """Returns the runs' tables. With `holding`, they have only the columns in which those runs stand."""
    runs = sorted(runs, key=lambda run: run.created)
    variants, columns = _variants(runs), defaultdict[Column, dict[Variant, list[Run]]](dict)
    for run in runs:
        for column in _columns(run):
            columns[column].setdefault(variants[run.path], []).append(run)
    wanted = (
        list(columns) if holding is None else {column for run in holding for column in _columns(run)} & set(columns)
    )
    shown = {run.path: run for column in wanted for own in columns[column].values() for run in own}
    resamples = {path: _resamples(run) for path, run in shown.items()}
    tables = [
        _table({column: _cells(column, columns[column], resamples) for column in own}) for own in _grouped(wanted)
    ]
    for earlier, table in pairwise(tables):
        table.is_repetition = table.title == earlier.title
    return tables


def _columns(run: Run) -> list[Column]:
    # Only Java candidates are ever retried.
    hidden = {"ca_without_retry"} if "ca" in run.scores and run.target != "java" else set()
    return [
        Column(run.task, run.split, name, (run.language, run.target), run.bases[name])
        for name in run.scores.keys() & run.bases.keys() - hidden
    ]


def _variants(runs: Sequence[Run]) -> dict[Path, Variant]:
    """Returns each run's row. Of several runs of one seed, the latest stands with the other seeds."""
    variants, kinds = {}, {run.path: _kind(run) for run in runs}
    siblings = defaultdict[Hashable, list[list[Run]]](list)
    latest = {(kinds[run.path], run.task, run.split, run.examples, _seed(run)): run.path for run in runs}
    current = set(latest.values())
    for run in sorted(runs, key=lambda run: run.path not in current):
        variant = kinds[run.path]
        groups = siblings[variant, run.task, run.split, run.examples]
        number = next((n for n, group in enumerate(groups) if all(_is_other_seed(run, each) for each in group)), None)
        if number is None:
            number = len(groups)
            groups.append([])
        groups[number].append(run)
        variants[run.path] = (*variant, number)
    return variants


def _kind(run: Run) -> tuple[str, str, bool]:
    settings = json.dumps({key: value for key, value in run.settings.items() if key != "seed"}, sort_keys=True)
    return run.system, settings, all(data.official for data in run.training_data)


def _seed(run: Run) -> Hashable:
    """Returns a run's seed and training data. A run with no seed is no other's repetition."""
    return run.settings.get("seed", run.path), tuple(data.fingerprint for data in run.training_data)


def _is_other_seed(run: Run, other: Run) -> bool:
    seeds = {each.settings.get("seed") for each in (run, other)} - {None}
    return (
        len(seeds) == 2 and len({tuple(data.fingerprint for data in each.training_data) for each in (run, other)}) == 1
    )


def _resamples(run: Run) -> dict[str, np.ndarray]:
    try:
        return run.resamples()
    except HarnessError as error:
        log(f"No intervals: {error}", "yellow")
        return {}


def _cells(
    column: Column, variants: dict[Variant, list[Run]], resamples: dict[Path, dict[str, np.ndarray]]
) -> dict[Variant, Cell]:
    cells, drawn = {}, {}
    for variant, runs in variants.items():
        scores = [run.scores[column.metric] for run in runs]
        cells[variant] = cell = Cell(fmean(scores), runs, float(np.std(scores, ddof=1)) if len(runs) > 1 else None)
        if all(column.metric in resamples[run.path] for run in runs):
            drawn[variant] = over_seeds([resamples[run.path][column.metric] for run in runs])
            cell.interval = interval(drawn[variant])
    if column.metric.startswith(EXTERNAL):  # Nothing says whether more of it is better.
        return cells
    ranks, examples = dict[float, int](), column.basis.examples if column.basis else 0
    order = sorted(cells, key=lambda variant: -cells[variant].score)
    for place, variant in enumerate(order, 1):
        cell, best = cells[variant], order[0]
        cell.rank = ranks.setdefault(cell.score, place)
        if variant in drawn and best in drawn:
            cell.p_value = paired_p_value(cells[best].score - cell.score, drawn[best] - drawn[variant], examples)
        cell.leads = len(cells) > 1 and (cell.rank == 1 or (cell.p_value or 0) >= SIGNIFICANCE)
    return cells


def _grouped(columns: Iterable[Column]) -> list[list[Column]]:
    """A table has one family and split, and each metric of a task once. The first has its official or largest set."""

    def order(column: Column) -> tuple[object, ...]:
        assert column.basis
        return column.order, not column.official, -column.basis.examples, repr(column.basis)

    tables, seen = defaultdict(list), Counter[Hashable]()
    for column in sorted(columns, key=order):
        tables[family(column), column.split, seen[column.task, column.split, column.metric]].append(column)
        seen[column.task, column.split, column.metric] += 1
    return [tables[key] for key in sorted(tables)]


def _table(columns: dict[Column, dict[Variant, Cell]]) -> ScoreTable:
    cells = defaultdict[Variant, dict[Column, Cell]](dict)
    for column, own in columns.items():
        for variant, cell in own.items():
            cells[variant][column] = cell
    rows = ordered_rows([_row(variant, own) for variant, own in cells.items()], list(columns))
    shared = [note for note in rows[0].notes if all(note in row.notes for row in rows)]
    for row in rows:
        row.notes = [note for note in row.notes if note not in shared]
    first = next(iter(columns))
    shared += [UNOFFICIAL] if any(not column.official for column in columns) else []
    return ScoreTable(f"{family(first)}, {first.split} split", list(columns), rows, shared)


def _row(variant: Variant, cells: dict[Column, Cell]) -> Row:
    runs = list({run.path: run for cell in cells.values() for run in cell.runs}.values())
    averaged = any(len(cell.runs) > 1 for cell in cells.values())
    notes = dict.fromkeys(
        note for run in runs for note in run.notes if not (averaged and re.fullmatch(r"seed \d+", note))
    )
    # Notes that differ from task to task only in a bracketed detail are given once, without it.
    stems = Counter(note.partition(" (")[0] for note in notes)
    notes = dict.fromkeys(note if stems[stem := note.partition(" (")[0]] == 1 else stem for note in notes)
    row = Row(variant[0] + (f" ({variant[-1] + 1})" if variant[-1] else ""), cells, list(notes))
    if trained := [stages for run in runs if (stages := [stage for stage in run.stages if stage.trainable_parameters])]:
        row.parameters = max(stages[-1].trainable_parameters or 0 for stages in trained)
        row.seconds = fmean(sum(stage.seconds for stage in stages) for stages in trained)
    return row
