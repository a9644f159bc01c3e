"""The leaderboard that the API hands out."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from harness.runs.records import Run
from harness.support.text import one_of
from harness_leaderboard.formats import FORMATS
from harness_leaderboard.formats.records import records
from harness_leaderboard.formats.terminal import TerminalTables
from harness_leaderboard.ranking.measured import measured_tables
from harness_leaderboard.ranking.published import published_tables
from harness_leaderboard.ranking.same_examples import by_examples
from harness_leaderboard.ranking.tables import ScoreTable


@dataclass(frozen=True)
class Leaderboard:
    tables: list[ScoreTable]
    marked: Collection[Path] = ()

    @classmethod
    def of(
        cls,
        runs: Sequence[Run],
        floors: Sequence[Run],
        task: str | None,
        published: bool | None,
        holding: Sequence[Run] | None,
    ) -> "Leaderboard":
        """Ranks the runs. By default, published numbers follow for tasks that have a run on the official test split."""
        names = {run.path: run.task for run in runs}
        same = by_examples([*runs, *floors])
        runs, floors = same[: len(runs)], same[len(runs) :]
        tasks = {task, *(run.task for run in runs if names[run.path] == task)}
        renamed = {run.path: run for run in runs}
        tables = measured_tables(
            [run for run in [*runs, *_beside(runs, floors)] if task is None or run.task in tasks],
            holding and [renamed.get(run.path, run) for run in holding],
        )
        columns = (column for table in tables for column in table.columns)
        official = {each.task for each in columns if each.split == "test" and each.official}
        if published or (published is None and official):
            tables += published_tables(official if published is None else [task] if task else None)
        return cls(tables, [run.path for run in holding or []])

    def records(self) -> list[dict[str, Any]]:
        """Returns a record for each score, with the fields of the JSON and CSV formats."""
        return records(self.tables)

    def format(self, name: str = "table") -> str:
        return resolve_name(f"harness_leaderboard.formats.{FORMATS[one_of(name, FORMATS, 'format')]}")(self.tables)

    def html(self, folder: str | PathLike[str]) -> Path:
        """Writes the site, and gives its first page."""
        from harness_leaderboard.site.pages import write_site

        return write_site(self.tables, Path(folder).expanduser())

    def __rich__(self) -> TerminalTables:
        return TerminalTables(self.tables, self.marked)

    def __str__(self) -> str:
        return self.format()


def _beside(runs: Sequence[Run], floors: Sequence[Run]) -> list[Run]:
    """The floors that some run can be compared with, and that the user has not run too."""
    systems = defaultdict(set)
    for run in runs:
        for basis in run.bases.values():
            systems[run.task, run.split, basis].add(run.system)
    rivals = (
        {name for basis in floor.bases.values() for name in systems[floor.task, floor.split, basis]} for floor in floors
    )
    shown = (floor for floor, names in zip(floors, rivals, strict=True) if names and floor.system not in names)
    return list({(floor.system, floor.task, floor.split, *floor.bases.values()): floor for floor in shown}.values())
