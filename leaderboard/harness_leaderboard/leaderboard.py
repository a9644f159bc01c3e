"""The leaderboard that the API hands out."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from harness.core import known
from harness.records import Run
from harness_leaderboard.formats import FORMATS
from harness_leaderboard.formats.records import records
from harness_leaderboard.formats.terminal import Tables
from harness_leaderboard.published import published_sheets
from harness_leaderboard.ranking import measured_sheets
from harness_leaderboard.same_examples import by_examples
from harness_leaderboard.sheets import Sheet


@dataclass(frozen=True)
class Leaderboard:
    sheets: list[Sheet]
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
        """By default, published numbers follow for the tasks that have a run on the official test split."""
        names = {run.path: run.task for run in runs}
        same = by_examples([*runs, *floors])
        runs, floors = same[: len(runs)], same[len(runs) :]
        tasks = {task, *(run.task for run in runs if names[run.path] == task)}
        renamed = {run.path: run for run in runs}
        sheets = measured_sheets(
            [run for run in [*runs, *_beside(runs, floors)] if task is None or run.task in tasks],
            holding and [renamed.get(run.path, run) for run in holding],
        )
        columns = (column for sheet in sheets for column in sheet.columns)
        official = {each.task for each in columns if each.split == "test" and each.official}
        if published or (published is None and official):
            sheets += published_sheets(official if published is None else [task] if task else None)
        return cls(sheets, [run.path for run in holding or []])

    def records(self) -> list[dict[str, Any]]:
        """One for each score, with the fields of the JSON and CSV formats."""
        return records(self.sheets)

    def format(self, name: str = "table") -> str:
        return resolve_name(f"harness_leaderboard.formats.{FORMATS[known(name, FORMATS, 'format')]}")(self.sheets)

    def html(self, folder: str | PathLike[str]) -> Path:
        """Writes the site, and gives its first page."""
        from harness_leaderboard.site.pages import write_site

        return write_site(self.sheets, Path(folder).expanduser())

    def __rich__(self) -> Tables:
        return Tables(self.sheets, self.marked)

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
