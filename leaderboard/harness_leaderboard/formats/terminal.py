"""Tables for a terminal of any width. They are laid out here because rich's take a second for 500 rows."""

import io
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style

from harness.support.terminal import plain
from harness_leaderboard.ranking.matrix import compacted
from harness_leaderboard.ranking.tables import LEGEND, Cell, Column, Row, ScoreTable
from harness_leaderboard.reports.terminal import text

_BOLD, _DIM, _MARKED = Style(bold=True), Style(dim=True), Style(bold=True, color="cyan")
_NARROWEST_NAME, _WIDEST_NAME = 12, 32
_SHORT_NOTE = 16


@dataclass(frozen=True)
class TerminalTables:
    tables: Sequence[ScoreTable]
    marked: Collection[Path] = ()
    """The runs to highlight."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in compacted(self.tables):
            yield from _Layout(table, self.marked, options.max_width).render()
        if any(not table.published for table in self.tables):
            yield text(LEGEND.format(leading="One with *"), "dim")


def terminal(tables: Sequence[ScoreTable]) -> str:
    Console(file=(file := io.StringIO()), color_system=None).print(TerminalTables(tables))
    return file.getvalue()


class _Field(NamedTuple):
    """A column as text. Each text ends with a mark or a space, so that digits line up."""

    group: str
    headings: list[str]
    cells: list[str]
    spreads: list[str]
    width: int

    def alone(self) -> "_Field":
        """Returns the column with room for its group's whole name."""
        return self._replace(width=max(self.width, len(self.group) + 4))


def _field(group: str, group_size: int, headings: list[str], cells: list[str], spreads: list[str]) -> _Field:
    share = -(-(len(group) + 4) // group_size)
    return _Field(group, headings, cells, spreads, 2 + max(share, *map(len, headings + cells + spreads)))


class _Layout:
    def __init__(self, table: ScoreTable, marked: Collection[Path], width: int) -> None:
        self.table, self.marked, self.width = table, set(marked), width
        long = dict.fromkeys(note for row in table.rows for note in row.notes if len(note) > _SHORT_NOTE)
        self.footnotes = {note: number for number, note in enumerate(long, 1)}
        self.names = list(map(self._name, table.rows))
        self.groups = [[self._scores(column, len(own)) for column in own] for own in table.groups.values()]
        if table.has_costs:
            costs = {"Weights ": [row.size for row in table.rows], "Time ": [row.time for row in table.rows]}
            self.groups.append(
                [
                    _field("Trained", 2, [title, ""], [each and f"{each} " for each in own], [])
                    for title, own in costs.items()
                ]
            )
        # Names give way before a group of columns is split.
        room = width - max(map(_width, self.groups))
        if room < _NARROWEST_NAME:
            room = width - max(each.alone().width for group in self.groups for each in group)
        self.name_width = max(len("System"), min(max(map(cell_len, self.names)), _WIDEST_NAME, room))

    def render(self) -> RenderResult:
        table = self.table
        yield text(table.title, "bold italic" if table.published else "bold")
        if table.notes:
            yield text("; ".join(table.notes), "yellow")
        for fields in self._parts():
            yield from self._heading(fields)
            for number in range(len(table.rows)):
                yield from self._row(number, fields)
            yield Segment.line()
        footnotes = [f"[{number}] {note}" for note, number in self.footnotes.items()]
        footnotes += [f"({table.doubt_mark(doubt)}) {doubt}" for doubt in table.doubts]
        footnotes += dict.fromkeys(column.basis.signature for column in table.columns if column.basis)
        yield from (text(line, "dim") for line in footnotes)
        yield Segment.line()

    def _parts(self) -> Iterator[list[_Field]]:
        """Yields as many whole groups as fit side by side, or as much of one."""
        part: list[_Field] = []
        for group in self.groups:
            for number, field in enumerate(group):
                if part and not self._fits(part + ([field] if number else group)):
                    yield part
                    part = []
                part.append(field if part or self._fits(group) else field.alone())
        yield part

    def _fits(self, fields: list[_Field]) -> bool:
        return self.name_width + _width(fields) <= self.width

    def _heading(self, fields: list[_Field]) -> Iterator[Segment]:
        widths = {name: _width(own) - 2 for name, own in groupby(fields, lambda each: each.group)}
        spans = "".join("  " + f" {name} ".center(width, "─")[:width] for name, width in widths.items())
        yield Segment(" " * self.name_width + spans + "\n", _DIM)
        yield from self._line("System", fields, [each.headings[0] for each in fields], _BOLD)
        if any(sizes := [each.headings[1] for each in fields]):
            yield from self._line("", fields, sizes, _DIM)
        yield Segment("─" * (self.name_width + _width(fields)) + "\n", _DIM)

    def _row(self, number: int, fields: list[_Field]) -> RenderResult:
        name, style = (
            self.names[number],
            _MARKED if self.marked and self.marked & self.table.rows[number].paths else None,
        )
        if not any(cells := [each.cells[number] for each in fields]):
            return
        if cell_len(name) > self.name_width:
            yield Segment(f"{name}\n", style) if cell_len(name) <= self.width else text(name, str(style or ""))
            name = ""
        yield from self._line(name, fields, cells, style)
        if any(spreads := [each.spreads[number] if each.spreads else "" for each in fields]):
            yield from self._line("", fields, spreads, _DIM)

    def _line(self, name: str, fields: list[_Field], cells: list[str], style: Style | None) -> Iterator[Segment]:
        yield Segment(name + " " * (self.name_width - cell_len(name)), style)
        for each, content in zip(fields, cells, strict=True):
            yield Segment(content.rjust(each.width), style or (_BOLD if content.endswith("*") else None))
        yield Segment.line()

    def _name(self, row: Row) -> str:
        short = [note for note in row.notes if note not in self.footnotes]
        numbers = ",".join(str(self.footnotes[note]) for note in row.notes if note in self.footnotes)
        return plain(", ".join([row.system, *short])) + (f" [{numbers}]" if numbers else "")

    def _scores(self, column: Column, group_size: int) -> _Field:
        def score(cell: Cell) -> str:
            margin = "" if cell.margin is None else f" ±{cell.margin:.2f}"
            return f"{cell.score:.2f}{margin}{'*' if cell.leads else self.table.doubt_mark(cell.doubt) or ' '}"

        cells = [row.cells.get(column) for row in self.table.rows]
        headings = [f"{plain(column.title)} ", column.size and column.size + (" " if column.official else "")]
        spreads = [
            f"sd {each.spread:.2f} of {len(each.runs)} " if each and each.spread is not None else "" for each in cells
        ]
        return _field(
            plain(column.group), group_size, headings, [score(each) if each else "" for each in cells], spreads
        )


def _width(fields: Iterable[_Field]) -> int:
    return sum(each.width for each in fields)
