"""Where several runs' candidates went wrong, side by side: outcomes, error categories and their sub-types."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich.table import Table

from harness.judging.verdict import OUTCOMES
from harness.runs.records import Run
from harness.support.terminal import plain
from harness_leaderboard.reports.terminal import add_row, new_table

PHASES = ("compilation", "runtime", "benchmark")


@dataclass(frozen=True)
class Outcomes:
    outcomes: Counter[str]
    identical: int
    retried: int
    subtypes: Counter[tuple[str, str, str]]
    """By phase, category and sub-type. They add up to the errors."""

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]]) -> "Outcomes":
        rows = [row for row in rows if "outcome" in row]
        errors = (row for row in rows if row["outcome"] == "error")
        return cls(
            Counter(row["outcome"] for row in rows),
            sum(row["identical"] for row in rows),
            sum(row["retried"] for row in rows),
            Counter((row["phase"], row["category"], row["subtype"]) for row in errors),
        )


def tables(runs: Sequence[Run], breakdowns: Sequence[Outcomes], most_subtypes: int) -> list[Table]:
    counts: dict[tuple[str, ...], list[int]] = defaultdict(lambda: [0] * len(runs))
    for column, breakdown in enumerate(breakdowns):
        for key, count in breakdown.subtypes.items():
            for depth in (1, 2, 3):
                counts[key[:depth]][column] += count

    outcomes = run_table("Outcome", runs)
    for outcome in OUTCOMES:
        _add(outcomes, outcome, (each.outcomes[outcome] for each in breakdowns))
        if outcome == "success":
            _add(outcomes, "  identical, not run", (each.identical for each in breakdowns), "dim")
            _add(outcomes, "  on the retry", (each.retried for each in breakdowns), "dim")
    _add(outcomes, "total", (each.outcomes.total() for each in breakdowns), "bold")

    categories, subtypes = run_table("Error category", runs), run_table("Sub-type", runs)
    for phase in PHASES:
        _add(categories, phase, counts[phase,], "bold")
        for category in _children(counts, (phase,)):
            _add(categories, f"  {category[1]}", counts[category])
            _add(subtypes, f"{category[1]} ({phase})", counts[category], "bold")
            kinds = _children(counts, category)
            for kind in kinds[:most_subtypes]:
                _add(subtypes, f"  {kind[2]}", counts[kind])
            if rest := [counts[kind] for kind in kinds[most_subtypes:]]:
                _add(subtypes, f"  {len(rest)} more", map(sum, zip(*rest, strict=True)), "dim")
    return [outcomes, categories, subtypes]


def _children(counts: Mapping[tuple[str, ...], list[int]], parent: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Returns the keys one level below the parent, most frequent first."""
    return sorted((key for key in counts if key[:-1] == parent), key=lambda key: (-sum(counts[key]), key))


def run_table(title: str, runs: Sequence[Run]) -> Table:
    return new_table(title, *(f"{plain(run.system)}\n{run.task} {run.split}" for run in runs))


def _add(table: Table, label: str, counts: Iterable[int], style: str | None = None) -> None:
    add_row(table, [label, *map(str, counts)], style)
