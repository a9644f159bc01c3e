"""Two runs on the examples that they share: paired tests, and where they differ most."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table

from harness.core import HarnessError
from harness.metrics import metric_named
from harness.metrics.bootstrap import interval, paired_p_value, resampled
from harness.runs.records import Run, best_candidate
from harness.support.text import canonical, one_line, one_of
from harness_leaderboard.ranking.tables import Column
from harness_leaderboard.reports.terminal import add_row, new_table, text

Rows = Sequence[tuple[dict[str, Any], dict[str, Any]]]
FEWEST_SHARED = 5
_SHOWN_CHARACTERS = 400


@dataclass(frozen=True)
class Difference:
    examples: int
    a: float
    b: float
    difference: float
    """B's score less A's."""
    interval: tuple[float, float]
    p_value: float
    """The paired bootstrap's p-value."""
    only_a: int | None = None
    only_b: int | None = None
    """For a metric of pass or fail, the examples that only this run passes."""
    mcnemar_p_value: float | None = None


@dataclass(frozen=True)
class Move:
    id: str
    a: float
    b: float
    reference: str
    prediction_a: str
    prediction_b: str


@dataclass(frozen=True)
class Comparison:
    a: Run
    b: Run
    metrics: dict[str, Difference]
    moved_by: str
    gains: list[Move]
    losses: list[Move]

    @classmethod
    def of(cls, a: Run, b: Run, metric: str | None, examples: int) -> "Comparison":
        if (a.split, a.target) != (b.split, b.target) or (a.task != b.task and a.official and b.official):
            raise HarnessError(f"Runs of {a.task} {a.split} and of {b.task} {b.split} cannot be compared.")
        shared = _paired(a, b)
        names = [name for name in a.scores if name in b.scores and _same_test(a.bases[name], b.bases[name], name)]
        names.sort(key=lambda name: (name != "ca", Column(a.task, a.split, name, (a.language, a.target)).order))
        scored = {
            name: [pair for pair in shared if all(name in row.get("statistics", {}) for row in pair)] for name in names
        }
        metrics = {name: _difference(name, rows) for name, rows in scored.items() if len(rows) >= FEWEST_SHARED}
        if not metrics:
            raise HarnessError(
                f"{a.path} and {b.path} cannot be compared: they share {max(map(len, scored.values()), default=0)} "
                f"examples that one metric scored in the same way, and a test needs at least {FEWEST_SHARED}."
            )
        moved_by = one_of(metric or next(iter(metrics)), metrics, "metric")
        moves = sorted(_moves(moved_by, scored[moved_by]), key=lambda move: move.a - move.b)
        gains, losses = [each for each in moves if each.b > each.a], [each for each in moves[::-1] if each.b < each.a]
        return cls(a, b, metrics, moved_by, gains[:examples], losses[:examples])

    def __rich__(self) -> Group:
        runs = [
            text(f"{side}: {'; '.join([run.system, *run.notes])}")
            for side, run in zip("AB", (self.a, self.b), strict=True)
        ]
        table, tests = new_table("Metric", "n", "A", "B", "B - A", "95% interval", "p"), []
        for name, each in self.metrics.items():
            scores = (
                f"{each.a:.2f}",
                f"{each.b:.2f}",
                f"{each.difference:+.2f}",
                "{:+.2f} to {:+.2f}".format(*each.interval),
            )
            add_row(table, [name, f"{each.examples:,}", *scores, f"{each.p_value:.3f}"])
            if each.mcnemar_p_value is not None:
                passes = f"only A passes {each.only_a}, only B {each.only_b}"
                tests.append(text(f"{name}: {passes}; McNemar's exact p = {each.mcnemar_p_value:.3g}"))
        method = text("p is from a two-sided paired bootstrap with 1,000 resamples, so it is at least 0.001.", "dim")
        moves = [*self._listed("B gains most", self.gains), *self._listed("B loses most", self.losses)]
        return Group(text(f"{self.a.task} {self.a.split}", "bold"), *runs, "", table, method, *tests, *moves)

    def _listed(self, title: str, moves: Sequence[Move]) -> Iterator[RenderableType]:
        if moves:
            yield from ("", text(f"{title}, by {self.moved_by}", "bold"))
        for move in moves:
            yield text(f"{move.id}: {move.a:.2f} to {move.b:.2f}", "cyan")
            lines = Table.grid(padding=(0, 2))
            lines.add_column(style="dim")
            lines.add_column(overflow="fold")
            for label, content in {"Reference": move.reference, "A": move.prediction_a, "B": move.prediction_b}.items():
                add_row(lines, [f"  {label}", _excerpt(content)])
            yield lines


def _paired(a: Run, b: Run) -> Rows:
    """The rows with the same source and reference, whatever their ids and order."""
    first, second = a.rows(), b.rows()
    sides = ("source", "reference") if first[0]["source"] and second[0]["source"] else ("reference",)

    def content(row: dict[str, Any]) -> tuple[str, ...]:
        return tuple(canonical(row[side]) for side in sides)

    theirs = defaultdict[tuple[str, ...], deque[dict[str, Any]]](deque)
    for row in second:
        theirs[content(row)].append(row)
    pairs = [(row, theirs[content(row)].popleft()) for row in first if theirs[content(row)]]
    if len(sides) == 1 and 2 * len(pairs) < min(len(first), len(second)):  # Many functions have the same summary.
        raise HarnessError(f"{a.path} and {b.path} cannot be compared: they share only {len(pairs):,} references.")
    return pairs


def _same_test(a: Any, b: Any, name: str) -> bool:
    """Equal references do not show that two sets of test scripts are the same."""
    metric = metric_named(name)
    other_scripts = metric and metric.executes and a.examples == b.examples and a.fingerprint != b.fingerprint
    return a.signature == b.signature and not other_scripts


def _difference(name: str, rows: Rows) -> Difference:
    metric = metric_named(name)
    assert metric
    first, second = ([pair[side]["statistics"][name] for pair in rows] for side in (0, 1))
    a, b = metric.aggregate(first), metric.aggregate(second)
    differences = resampled(second, metric.score) - resampled(first, metric.score)
    paired = len(rows), a, b, b - a, interval(differences), paired_p_value(b - a, differences, len(rows))
    if not metric.executes:
        return Difference(*paired)
    from scipy.stats import binomtest

    only_a, only_b = (
        sum(own > other for own, other in zip(*sides, strict=True)) for sides in ((first, second), (second, first))
    )
    return Difference(
        *paired, only_a, only_b, float(binomtest(only_a, only_a + only_b).pvalue) if only_a + only_b else 1
    )


def _moves(name: str, rows: Rows) -> Iterator[Move]:
    metric = metric_named(name)
    assert metric
    for pair in rows:
        scores = (metric.aggregate([row["statistics"][name]]) for row in pair)
        yield Move(pair[0]["id"], next(scores), next(scores), pair[0]["reference"], *map(best_candidate, pair))


def _excerpt(content: str) -> str:
    line = one_line(content)
    return line if len(line) <= _SHOWN_CHARACTERS else line[:_SHOWN_CHARACTERS] + "…"
