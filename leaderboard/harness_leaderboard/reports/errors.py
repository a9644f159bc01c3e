"""Where a run went wrong: each example's category, and the score by the length of the code."""

import shlex
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich.console import Group
from rich.table import Table

from harness.core import HarnessError
from harness.metrics import metric_named
from harness.runs.records import Run
from harness_leaderboard.reports import execution_errors, summary_errors
from harness_leaderboard.reports.execution_errors import run_table
from harness_leaderboard.reports.terminal import add_row, text

_SUMMARIZED = 6
_LENGTHS = (50, 100, 200, 400)
_STRATA = ("up to 50 tokens", "51 to 100", "101 to 200", "201 to 400", "over 400", "read whole", "truncated")


@dataclass(frozen=True)
class Breakdown:
    run: Run
    metric: str | None
    """The run's main metric, which `scores` and `strata` are in."""
    categories: list[str | None]
    """Each example's category. None for a translation that was not executed."""
    differences: list[str | None]
    """For each example, `equivalent` or how it differs from its source. None where that was not measured."""
    scores: list[float | None]
    strata: dict[str, tuple[int, float]]
    """The examples and their score, by the source's length and by whether the system read all of it."""

    @classmethod
    def of(cls, run: Run, rows: Sequence[Mapping[str, Any]]) -> "Breakdown":
        name = next(
            (
                name
                for name in ("ca", "equivalence", "equivalence_strict", "smoothed_bleu", "bleu", *run.scores)
                if name in run.scores and metric_named(name)
            ),
            None,
        )
        labels = [_executed(row) for row in rows] if run.target else summary_errors.categories(rows)
        differences = [_difference(row.get("equivalence") or row.get("equivalence_strict")) for row in rows]
        if not (metric := name and metric_named(name)):
            return cls(run, None, list(labels), differences, [None] * len(rows), {})
        statistics, strata = [row.get("statistics", {}).get(name) for row in rows], defaultdict(list)
        for row, own in zip(rows, statistics, strict=True):
            if own and row["source"]:
                strata[_STRATA[bisect_left(_LENGTHS, row["source"].count(" ") + 1)]].append(own)
            if own and "source_truncated" in row:
                strata["truncated" if row["source_truncated"] else "read whole"].append(own)
        scored = {each: (len(strata[each]), metric.aggregate(strata[each])) for each in _STRATA if each in strata}
        return cls(run, name, list(labels), differences, [own and metric.score(own, 1) for own in statistics], scored)

    @property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, self.categories))

    @property
    def difference_counts(self) -> Counter[str]:
        return Counter(filter(None, self.differences))

    def summary(self) -> Group:
        """The commonest categories or, for translations that were not executed, the score by the source's length."""
        if not (counts := self.counts or self.difference_counts):
            return Group("", *_strata_tables([self]))
        table, rest = run_table("Category", [self.run]), counts.most_common()[_SUMMARIZED:]
        others = [(f"{len(rest)} more", sum(count for _, count in rest))] if rest else []
        for name, count in [*counts.most_common(_SUMMARIZED), *others]:
            add_row(table, [name, f"{count:,} {count / counts.total():6.1%}"])
        return Group("", table, "", text(f"More: {shlex.join(['harness', 'errors', str(self.run.path)])}", "dim"))


def _strata_tables(breakdowns: Sequence[Breakdown]) -> list[Table]:
    """Returns the table of scores by length, or nothing if no run has any."""
    if not (names := [name for name in _STRATA if any(name in each.strata for each in breakdowns)]):
        return []
    metrics = " or ".join(dict.fromkeys(filter(None, (each.metric for each in breakdowns))))
    table = run_table(f"{metrics} by source", [each.run for each in breakdowns])
    for name in names:
        strata = (each.strata.get(name) for each in breakdowns)
        add_row(table, [name, *(f"{own[1]:.2f} {f'n={own[0]:,}':>8}" if own else "" for own in strata)])
    return [table]


def _difference(finding: Mapping[str, Any] | None) -> str | None:
    return None if finding is None else "equivalent" if finding["passed"] else f"differs: {finding['category']}"


def _executed(row: Mapping[str, Any]) -> str | None:
    return f"{row['phase']}: {row['category']}" if row.get("outcome") == "error" else row.get("outcome")


@dataclass(frozen=True)
class Errors:
    """Several runs' breakdowns, side by side."""

    breakdowns: list[Breakdown]
    executed: list[execution_errors.Outcomes]
    most_subtypes: int

    @classmethod
    def of(cls, runs: Sequence[Run], most_subtypes: int) -> "Errors":
        if len({bool(run.target) for run in runs}) > 1:
            raise HarnessError("Summaries and translations have different categories. Give runs of one kind.")
        rows = [(run, run.rows()) for run in runs]
        if idle := next(
            (
                run
                for run in runs
                if run.target and not (run.outcomes or {"equivalence", "equivalence_strict"} & run.scores.keys())
            ),
            None,
        ):
            raise HarnessError(f"{idle.path} has no executed examples, so it has no error categories.")
        executed = [execution_errors.Outcomes.of(own) for run, own in rows if run.target]
        return cls([Breakdown.of(*each) for each in rows], executed, most_subtypes)

    def __rich__(self) -> Group:
        runs = [each.run for each in self.breakdowns]
        if self.executed:
            tables = (
                execution_errors.tables(runs, self.executed, self.most_subtypes)
                if any(run.outcomes for run in runs)
                else []
            )
            counts = [
                each.difference_counts + Counter({f"left out: {why}": n for why, n in each.run.uncovered.items()})
                for each in self.breakdowns
            ]
            if totals := sum(counts, Counter[str]()):
                tables.append(run_table("Equivalence", runs))
                for name in sorted(totals, key=lambda name: (name != "equivalent", name[0], -totals[name])):
                    add_row(
                        tables[-1],
                        [name, *(str(own[name]) for own in counts)],
                        "dim" if name.startswith("left") else None,
                    )
        else:
            tables, counts = [run_table("Category", runs)], [each.counts for each in self.breakdowns]
            for name in summary_errors.CATEGORIES:
                add_row(tables[0], [name, *(f"{own[name]:,} {own[name] / own.total():6.1%}" for own in counts)])
        tables += _strata_tables(self.breakdowns)
        notes = [text(f"{run.system}: {'; '.join(run.notes)}", "dim") for run in runs if run.notes]
        return Group(*(part for table in tables for part in (table, "")), *notes)
