"""How a fusion shares its attention among the language adapters: the AdvFusion paper's figures 5 to 7."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel
from rich.columns import Columns
from rich.console import Group
from rich.table import Table
from rich.text import Text

from harness.runs.records import Run
from harness.support.files import replacing
from harness.support.terminal import plain
from harness.support.versioned import read_model
from harness_leaderboard.reports.terminal import new_table, text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
COLORS = ("#c8453b", "#e3a92b", "#3aa6b9", "#3b6fb6", "#8a5a44", "#8a6bbe", "#5aa05a", "#999999")
_FILE = "attention.json"


class Attention(BaseModel):
    format: int = FORMAT
    title: str
    notes: list[str]
    adapters: list[str]
    examples: int
    shares: list[list[float]]
    """[layers, adapters]: the mean weight over the examples' tokens, without padding."""
    pieces: list[str]
    """The snippet's."""
    heatmap: list[list[float]]
    """[pieces, adapters]: the mean weight over the layers."""

    @classmethod
    def stored(cls, run: Run) -> "Attention | None":
        return read_model(cls, run.path / _FILE, FORMAT, f"Delete {_FILE}.") if (run.path / _FILE).exists() else None

    def save(self, folder: Path) -> None:
        with replacing(folder / _FILE) as file:
            file.write(self.model_dump_json().encode())


def render(attentions: Sequence[Attention]) -> Group:
    """Returns the runs' tables, side by side where the terminal is wide enough."""
    layers = [_shaded("Layer", each, [str(n + 1) for n in range(len(each.shares))], each.shares) for each in attentions]
    pieces = [_shaded("Token", each, each.pieces, each.heatmap) for each in attentions]
    notes = (
        text(f"{each.title}: {'; '.join([f'{each.examples:,} examples', *each.notes])}", "dim") for each in attentions
    )
    by_layer, by_piece = (Columns(tables, padding=(1, 4)) for tables in (layers, pieces))
    titles = "Share of the fusion's attention by layer, %", "By token of one function, over all layers, %"
    return Group(text(titles[0], "bold"), by_layer, "", text(titles[1], "bold"), by_piece, "", *notes)


def _shaded(title: str, attention: Attention, labels: Sequence[str], rows: Sequence[Sequence[float]]) -> Table:
    table = new_table(title, *attention.adapters)
    table.title, table.title_justify, table.collapse_padding = text(attention.title, "cyan"), "left", True
    for label, row in zip(labels, rows, strict=True):
        cells = (
            Text(f"{100 * share:.1f}{'▁▂▃▄▅▆▇█'[round(7 * share)]}", ("bold" if share == max(row) else ""))
            for share in row
        )
        table.add_row(text(label), *cells)
    return table


def picture(attentions: Sequence[Attention]) -> "Figure":
    """Draws each run's shares by layer, side by side, above each one's heatmap."""
    from matplotlib.figure import Figure

    count = len(attentions)
    figure = Figure(figsize=(max(8, 4.5 * count), 3.4 + 2.2 * count), layout="constrained")
    upper, lower = figure.subfigures(2, height_ratios=[3.4, 2.2 * count])  # type: ignore[misc]
    names = list(dict.fromkeys(name for each in attentions for name in each.adapters))
    bars, maps, handles = (
        upper.subplots(1, count, sharey=True, squeeze=False)[0],
        lower.subplots(count, squeeze=False)[:, 0],
        {},
    )
    for each, bar, heat in zip(attentions, bars, maps, strict=True):
        shares, layers = 100 * np.array(each.shares), np.arange(len(each.shares)) + 1
        for name, own, top in zip(each.adapters, shares.T, shares.cumsum(1).T, strict=True):
            handles[name] = bar.bar(layers, own, bottom=top - own, color=COLORS[names.index(name) % len(COLORS)])
        bar.set(xticks=layers, xlabel="Layer", ylim=(0, 100))
        bar.spines[["top", "right"]].set_visible(False)
        image = heat.imshow(
            100 * np.array(each.heatmap).T,
            aspect="auto",
            cmap="magma",
            vmin=0,
            vmax=100 * max(np.max(own.heatmap) for own in attentions),
        )
        heat.set_xticks(range(len(each.pieces)), map(plain, each.pieces), rotation=90, fontsize=8, parse_math=False)
        heat.set_yticks(range(len(each.adapters)), each.adapters, fontsize=8, parse_math=False)
        for axes in (bar, heat):
            axes.set_title(plain(each.title), fontsize=10, parse_math=False, wrap=True)
    bars[0].set_ylabel("Share of attention, %")
    notes = [note for note in attentions[0].notes if all(note in each.notes for each in attentions)]
    figure.supxlabel(plain("; ".join(notes)), fontsize=8, color="0.4", parse_math=False, wrap=True)
    upper.legend(handles.values(), handles, loc="outside right center", frameon=False, reverse=True)
    lower.colorbar(image, ax=maps, label="%", pad=0.01)
    return figure
