"""The leaderboard as data: one unrounded record for each score."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import Any

from harness.support.terminal import plain
from harness_leaderboard.ranking.tables import UNOFFICIAL, Cell, Column, Row, ScoreTable


def records(tables: Sequence[ScoreTable]) -> list[dict[str, Any]]:
    return [
        _record(table, column, row, row.cells[column])
        for table in tables
        for column in table.columns
        for row in sorted((row for row in table.rows if column in row.cells), key=lambda row: -row.cells[column].score)
    ]


def _record(table: ScoreTable, column: Column, row: Row, cell: Cell) -> dict[str, Any]:
    basis, (low, high) = column.basis, cell.interval or (None, None)
    return {
        "kind": "published" if table.published else "measured",
        "task": column.task,
        "split": column.split,
        "metric": column.metric,
        "rank": cell.rank,
        "system": row.system,
        "score": cell.score,
        "low": low,
        "high": high,
        "seeds": len(cell.runs) or None,
        "spread": cell.spread,
        "p_value": cell.p_value,
        "leads": cell.leads if cell.rank else None,
        "trainable_parameters": row.parameters,
        "training_seconds": row.seconds,
        "examples": basis and basis.examples,
        "official": basis and basis.official,
        "signature": basis and basis.signature,
        "fingerprint": basis and basis.fingerprint,
        "source": row.notes[0] if table.published else None,
        "notes": ([cell.doubt] if cell.doubt else [])
        if table.published
        else [note for note in table.notes + row.notes if note != UNOFFICIAL],
        "runs": [str(run.path) for run in cell.runs],
    }


def as_json(tables: Sequence[ScoreTable]) -> str:
    return json.dumps(records(tables)) + "\n"


def as_csv(tables: Sequence[ScoreTable]) -> str:
    rows, file = records(tables), io.StringIO()
    csv.writer(file, lineterminator="\n").writerows([*rows[:1], *(map(_inert, row.values()) for row in rows)])
    return file.getvalue()


def _inert(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from reading a formula, also if it splits cells at semicolons."""
    if not isinstance(value, str | list):
        return value
    content = plain(value if isinstance(value, str) else "; ".join(value))
    return re.sub(r"""(?:^|(?<=;))(?=[\s"]*[-=+@])""", "'", content)
