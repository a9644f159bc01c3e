"""The geometry of the site's plots, in percent of their width and height."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from harness_leaderboard.ranking.tables import Cell, Column, ScoreTable
from harness_leaderboard.reports.summary_errors import CATEGORIES

_COLORS = {"success": "#4c9f70", "failure": "#e3a92b", "timeout": "#6b7280", "exact": "#4c9f70", "other": "#cfd5de"}
_COLORS |= {"equivalent": "#4c9f70"}
_COLORS |= {"empty": "#374151", "generic": "#e3a92b", "repetition": "#c8453b", "restates the name": "#3b6fb6"}
_COLORS |= {"unknown identifier": "#8a6bbe", "too short": "#3aa6b9", "too long": "#d9794b"}
_ERROR_HUES = {"compilation": 262, "runtime": 4, "differs": 24}


@dataclass(frozen=True)
class Axis:
    ticks: list[float]

    @classmethod
    def over(cls, values: Iterable[float]) -> "Axis":
        low, high = min(values := list(values)), max(values)
        return cls([float(tick) for tick in MaxNLocator(4).tick_values(low, high if high > low + 1e-6 else low + 1)])

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


@dataclass(frozen=True)
class Chart:
    title: str
    lines: Mapping[str, Sequence[tuple[float, float]]]
    x: Axis
    y: Axis


def with_intervals(table: ScoreTable, column: Column) -> list[tuple[str, Cell]]:
    cells = [(row.system, cell) for row in table.rows if (cell := row.cells.get(column)) and cell.interval]
    return sorted(cells, key=lambda each: -each[1].score)


def charts(curves: Mapping[str, Mapping[str, list[dict[str, float]]]]) -> Iterable[Chart]:
    for stage, parts in curves.items():
        for key, title in (("loss", "loss"), ("bleu", "validation BLEU")):
            lines = {
                name: [(each["step"], each[key]) for each in points if key in each] for name, points in parts.items()
            }
            if points := [point for line in lines.values() for point in line]:
                steps, values = zip(*points, strict=True)
                yield Chart(
                    f"{stage}: {title}",
                    {name: line for name, line in lines.items() if line},
                    Axis.over([0, *steps]),
                    Axis.over(values),
                )


def category_colors(counts: Iterable[Mapping[str, int]]) -> dict[str, str]:
    """Returns colours in the order of stacking. Errors are shades of their phase's hue, the most frequent darkest."""
    totals: dict[str, int] = {}
    for own in counts:
        totals |= {name: totals.get(name, 0) + count for name, count in own.items()}
    colors = {
        name: _COLORS[name]
        for name in ("success", "equivalent", "failure", "timeout", "exact", *CATEGORIES)
        if name in totals
    }
    for phase, hue in _ERROR_HUES.items():
        names = sorted((name for name in totals if name.startswith(phase)), key=lambda name: (-totals[name], name))
        colors |= {name: f"hsl({hue + 6 * (n % 3)} 55% {42 + 44 * n // len(names)}%)" for n, name in enumerate(names)}
    return colors
