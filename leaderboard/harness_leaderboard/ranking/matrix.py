"""Many directions of one benchmark as a matrix: a row for each system and source, and a column for each target."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from harness.languages import language_title
from harness_leaderboard.ranking.tables import UNOFFICIAL, Cell, Column, Row, ScoreTable

FEWEST_PAIRS = 4
"""With fewer pairs of languages, each keeps its own table."""
_SHOWN = ("ca", "equivalence", "equivalence_strict", "pass@1")


@dataclass(frozen=True)
class _Target(Column):
    """Its `languages` have only the target, and none for the mean."""

    @property
    def group(self) -> str:
        return f"{self.metric_title}, into"

    @property
    def title(self) -> str:
        return language_title(self.languages[1]) if self.languages[1] else "Mean"


def compacted(tables: Sequence[ScoreTable]) -> list[ScoreTable]:
    """Returns the tables, with a matrix for each main score in place of a benchmark's many tables."""
    groups = defaultdict(list)
    for table in tables:
        first = table.columns[0]
        if first.translates and first.is_built_in and not table.is_repetition:
            groups[first.benchmark, first.split, table.published].append(table)
    merged = [own for own in groups.values() if len(own) >= FEWEST_PAIRS]
    result = []
    for table in tables:
        own = next((own for own in merged if any(table is each for each in own)), None)
        result += [table] if not own else _matrices(own) if table is own[0] else []
    return result


def matrices_of(tables: Sequence[ScoreTable]) -> list[ScoreTable]:
    return [table for table in compacted(tables) if isinstance(table.columns[0], _Target)]


def _matrices(tables: Sequence[ScoreTable]) -> list[ScoreTable]:
    metrics = list(dict.fromkeys(column.metric for table in tables for column in table.columns))
    return [_matrix(tables, metric) for metric in [each for each in _SHOWN if each in metrics] or metrics[:1]]


def _matrix(tables: Sequence[ScoreTable], metric: str) -> ScoreTable:
    first = tables[0].columns[0]
    cells, notes = defaultdict[str, dict[tuple[str, str], Cell]](dict), defaultdict[tuple[str, str], list[str]](list)
    for table in tables:
        for row in table.rows:
            for column, cell in row.cells.items():
                if column.metric == metric:
                    source, target = column.languages
                    cells[row.system][source, target or ""] = cell
                    notes[row.system, source] += [*row.notes, *(each for each in table.notes if each != UNOFFICIAL)]
    targets = sorted({target for own in cells.values() for _, target in own})
    columns = {target: _Target(first.task, first.split, metric, ("", target)) for target in [*targets, ""]}
    rows = []
    for system, own in sorted(cells.items(), key=lambda item: -_mean(list(item[1].values())).score):
        for source in sorted({source for source, _ in own}):
            line: dict[Column, Cell] = {columns[target]: cell for (each, target), cell in own.items() if each == source}
            line[columns[""]] = _mean(list(line.values()))
            rows.append(
                Row(f"{system}, from {language_title(source)}", line, list(dict.fromkeys(notes[system, source])))
            )
        means = {
            columns[each]: _mean([cell for (_, target), cell in own.items() if target == each])
            for each in {target for _, target in own}
        }
        rows.append(Row(f"{system}, mean of {len(own)}", means | {columns[""]: _mean(list(own.values()))}))
    where = ": published, not measured here" if tables[0].published else f", {first.split} split"
    is_official = all(column.official for table in tables for column in table.columns if column.metric == metric)
    general = [] if is_official else ["not all are the official sets"]
    title = f"{first.benchmark or 'transcoder'}, {replace(first, metric=metric).metric_title}{where}"
    return ScoreTable(title, list(columns.values()), rows, general, tables[0].published)


def _mean(cells: Sequence[Cell]) -> Cell:
    return Cell(fmean(cell.score for cell in cells))
