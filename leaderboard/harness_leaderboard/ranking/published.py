"""Numbers from papers and public leaderboards. They are never ranked with measured ones."""

import tomllib
from collections import defaultdict
from collections.abc import Collection
from importlib.resources import files
from itertools import groupby

from harness.runs.records import languages_in
from harness_leaderboard.ranking.tables import Cell, Column, Row, ScoreTable, family, ordered_rows


def published_tables(tasks: Collection[str] | None = None) -> list[ScoreTable]:
    data = tomllib.loads(files(__package__).joinpath("published.toml").read_text(encoding="utf-8"))
    doubts = {
        (system, each["task"], each["metric"]): each["note"] for each in data["doubts"] for system in each["systems"]
    }
    rows = defaultdict(list)
    for source in data["tables"]:
        columns = [
            Column(task, "test", metric, languages_in(task)) for task in source["tasks"] for metric in source["metrics"]
        ]
        for system, scores in source["scores"].items():
            cells = {
                column: Cell(score, doubt=doubts.get((system, column.task, column.metric), ""))
                for column, score in zip(columns, scores, strict=True)
                if score != "" and (tasks is None or column.task in tasks)
            }
            for name, own in groupby(sorted(cells, key=family), family):
                rows[name].append(Row(system, {column: cells[column] for column in own}, [source["source"]]))
    return [_table(name, own) for name, own in rows.items()]


def _table(name: str, rows: list[Row]) -> ScoreTable:
    columns = sorted({column for row in rows for column in row.cells}, key=lambda column: column.order)
    return ScoreTable(f"{name}: published, not measured here", columns, ordered_rows(rows, columns), published=True)
