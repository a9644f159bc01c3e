"""What a leaderboard is made of, whatever format it is written in."""

from dataclasses import dataclass, field
from pathlib import Path

from harness.languages import language_title
from harness.runs.records import ComparisonKey, Run, languages_in

UNOFFICIAL = "† not the official set"
_METRIC_TITLES = {
    "smoothed_bleu": "Smoothed BLEU",
    "bleu": "BLEU",
    "exact_match": "EM",
    "codebleu": "CodeBLEU",
    "ca": "CA",
    "ca_without_retry": "CA, no retry",
    "equivalence": "Equivalence",
    "equivalence_strict": "Strict equivalence",
}
_LANGUAGES = ("ruby", "javascript", "go", "python", "java", "php")


@dataclass(frozen=True)
class Column:
    """Scores in one column are comparable: they have one task, split, signature and set of examples."""

    task: str
    split: str
    metric: str
    languages: tuple[str, str | None]
    """The source's and, for translation, the target's."""
    basis: ComparisonKey | None = None
    """None for published numbers."""

    @property
    def official(self) -> bool:
        return not self.basis or self.basis.official

    @property
    def size(self) -> str:
        return f"n={self.basis.examples:,}{('†' if not self.official else '')}" if self.basis else ""

    @property
    def translates(self) -> bool:
        return bool(self.languages[1])

    @property
    def is_built_in(self) -> bool:
        return languages_in(self.task) == self.languages

    @property
    def benchmark(self) -> str:
        """Empty for the tasks whose names have none."""
        return self.task.rpartition(":")[0]

    @property
    def task_title(self) -> str:
        languages = " to ".join(map(language_title, filter(None, self.languages)))
        return languages if self.is_built_in else f"{languages} ({self.task})"

    @property
    def metric_title(self) -> str:
        return _METRIC_TITLES.get(self.metric) or self.metric.replace("ca@", "CA@")

    @property
    def group(self) -> str:
        """The upper heading."""
        return self.task_title if self.translates else self.metric_title

    @property
    def title(self) -> str:
        return self.metric_title if self.translates else self.task_title

    @property
    def order(self) -> tuple[object, ...]:
        languages, metrics = [*_LANGUAGES, self.task.removesuffix("-summ")], [*_METRIC_TITLES, self.metric]
        task = languages.index(languages[-1]), self.task
        metric = metrics.index(self.metric), len(self.metric), self.metric
        return (task, metric) if self.translates else (metric, task)


@dataclass
class Cell:
    score: float
    """The mean over `runs`, which differ only in their seeds."""
    runs: list[Run] = field(default_factory=list)
    spread: float | None = None
    """Their standard deviation."""
    interval: tuple[float, float] | None = None
    rank: int | None = None
    p_value: float | None = None
    """The p-value of the difference from the column's best."""
    leads: bool = False
    """Whether it is the best of several, or not significantly behind it."""
    doubt: str = ""

    @property
    def margin(self) -> float | None:
        return (self.interval[1] - self.interval[0]) / 2 if self.interval else None


@dataclass
class Row:
    system: str
    cells: dict[Column, Cell]
    notes: list[str] = field(default_factory=list)
    """For a published row, its source."""
    parameters: int | None = None
    seconds: float | None = None

    @property
    def paths(self) -> set[Path]:
        return {run.path for cell in self.cells.values() for run in cell.runs}

    @property
    def size(self) -> str:
        count = self.parameters or 0
        return "" if not count else f"{count / 1e6:.1f}M" if count >= 10**6 else f"{count / 1e3:.0f}K"

    @property
    def time(self) -> str:
        if self.seconds is None:
            return ""
        unit, name = next(each for each in ((3600, "h"), (60, "min"), (0, "s")) if self.seconds >= 1.5 * each[0])
        return f"{self.seconds / (unit or 1):.{int(name == 'h')}f} {name}"


@dataclass
class ScoreTable:
    """One table: systems by languages, or by the metrics of both directions between two languages."""

    title: str
    columns: list[Column]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    """What holds for every row."""
    published: bool = False
    is_repetition: bool = False
    """Whether an earlier table has the same scores on a larger or more official set of examples."""

    @property
    def groups(self) -> dict[str, list[Column]]:
        groups: dict[str, list[Column]] = {}
        for column in self.columns:
            groups.setdefault(column.group, []).append(column)
        return groups

    @property
    def doubts(self) -> list[str]:
        return list(dict.fromkeys(cell.doubt for row in self.rows for cell in row.cells.values() if cell.doubt))

    def doubt_mark(self, doubt: str) -> str:
        return chr(ord("a") + self.doubts.index(doubt)) if doubt else ""

    @property
    def has_costs(self) -> bool:
        return any(row.size for row in self.rows)


LEGEND = (
    "A score is followed by half of its 95% interval. {leading} is the best, or not significantly behind it "
    "(paired bootstrap, p at least 0.05)."
)


def family(column: Column) -> str:
    """Columns of one family share a table."""
    if not column.translates:
        return "Summarization"
    languages = " and ".join(sorted(map(language_title, filter(None, column.languages))))
    return (
        f"{column.benchmark}: translation between {languages}"
        if column.benchmark
        else f"Translation between {languages}"
    )


def ordered_rows(rows: list[Row], columns: list[Column]) -> list[Row]:
    """Sorts rows by the first column, CA before the match metrics; those that lack it by the next, and so on."""
    columns = sorted(columns, key=lambda column: column.metric != "ca")

    def key(row: Row) -> tuple[object, ...]:
        return *(-row.cells[each].score if each in row.cells else float("inf") for each in columns), row.system

    return sorted(rows, key=key)
