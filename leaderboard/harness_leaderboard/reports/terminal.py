"""Small tables for the terminal, in which every cell stays text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.table import Table
from rich.text import Text

from harness.support.terminal import plain

if TYPE_CHECKING:
    from harness_leaderboard.reports.probe import Probe


def text(content: str, style: str = "") -> Text:
    return Text(plain(content), style)


def new_table(label: str, *numbers: str) -> Table:
    """A column of labels, then right-aligned ones. A heading's lines stay apart."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(text(label), overflow="fold")
    for heading in numbers:
        table.add_column(Text("\n").join(map(text, heading.split("\n"))), justify="right", overflow="fold")
    return table


def add_row(table: Table, cells: Iterable[str], style: str | None = None) -> None:
    table.add_row(*map(text, cells), style=style)


def render_counts(title: str, columns: Mapping[str, Mapping[str, int]]) -> Table:
    table = new_table(title, *columns)
    for label in next(iter(columns.values())):
        add_row(table, [label, *(f"{column[label]:,}" for column in columns.values())])
    return table


def render_probes(probes: Sequence["Probe"]) -> Table:
    table = new_table("Model", f"Retrieval error among {len(probes[0].java):,}, %")
    for probe in probes:
        add_row(table, [probe.name, f"{probe.error:.2f}"])
    return table
