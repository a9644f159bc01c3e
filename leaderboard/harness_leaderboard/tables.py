"""Leaderboards for the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from harness.records import Run
from harness.terminal import plain
from harness_leaderboard.ranking import Board


def render(boards: Iterable[Board], marked: Sequence[Run] = ()) -> Group:
    """One table a board, with the `marked` runs in bold."""
    return Group(*(_table(board, marked) for board in boards))


def _table(board: Board, marked: Sequence[Run]) -> Group:
    standing = "the official split" if board.runs[0].official else "not the official split"
    title = f"{board.task} {board.split}: {board.basis.examples:,} examples, {standing}"
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("#", justify="right")
    table.add_column("System", overflow="fold")
    table.add_column(Text(plain(board.metric)), justify="right", no_wrap=True)
    table.add_column("Notes", overflow="fold")
    for place, run in board.ranked():
        cells = str(place), run.system, f"{run.scores[board.metric]:.2f}", "; ".join(run.notes)
        style = "bold" if any(run.path == other.path for other in marked) else None
        table.add_row(*(Text(plain(cell)) for cell in cells), style=style)
    return Group(Text(plain(title), "bold"), table, Text(plain(board.basis.signature), "dim"), "")
