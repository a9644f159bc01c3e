"""A stored run: a folder of plain files, among them `run.json` and `examples.jsonl`."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, FiniteFloat

from harness.core import HarnessError, fingerprint
from harness.support.files import read_lines, replacing
from harness.support.redaction import shown_settings, shown_system
from harness.support.terminal import log
from harness.support.versioned import read_model

if TYPE_CHECKING:
    import numpy as np

FORMAT = 1
FLOORS = "floors"
"""The folder, among the runs, of the floors that are scored beside them."""
_ROW_FIELDS = {"id", "source", "reference", "prediction"}


class ComparisonKey(BaseModel, frozen=True):
    """Two scores of one metric, task and split can be compared when these are equal."""

    signature: str
    fingerprint: str
    examples: int
    official: bool = False
    """Whether these are all the examples of the official split that the metric applies to."""


class DataRecord(BaseModel):
    language: str
    split: str
    origin: str
    examples: int
    removed: int
    official: bool
    fingerprint: str


class StageRecord(BaseModel):
    name: str
    key: str
    seconds: float
    hardware: str | None = None
    steps: int | None = None
    kept_step: int | None = None
    trainable_parameters: int | None = None


class Round(BaseModel):
    """How a run stood after its first answers, or after a round of repairs."""

    scores: dict[str, FiniteFloat]
    tokens: dict[str, int]
    """All that it had used by then."""


class Run(BaseModel):
    format: int = FORMAT
    path: Path = Field(exclude=True)
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    task: str
    language: str = ""
    target: str | None = None
    split: str
    system: str
    examples: int
    official: bool
    scores: dict[str, FiniteFloat] = {}
    bases: dict[str, ComparisonKey] = {}
    parts: dict[str, dict[str, float]] = {}
    outcomes: dict[str, int] | None = None
    task_origin: str | None = None
    """For a user's own task, its file, folder or plug-in."""
    uncovered: dict[str, int] = {}
    """How many functions `equivalence` leaves out, by reason."""
    tokens: dict[str, int] = {}
    rounds: list[Round] = []
    notes: list[str] = []
    settings: dict[str, Any] = {}
    training_data: list[DataRecord] = []
    stages: list[StageRecord] = []
    versions: dict[str, str] = {}
    content: str | None = None
    """The fingerprint of the sources and references, if the sources are known."""
    sampled: bool = False
    pending: list[str] = []
    """The metrics that were asked for and have no score yet."""
    prompt: str | None = None
    served_models: list[str] = []
    backbone_stage: str | None = None
    model_stage: str | None = None
    """The keys of the pretrained model's stage and of the trained one's, for a system that was trained here."""
    selection_notes: list[str] | None = None
    """Those of the notes that say which part of the split was scored."""

    def model_post_init(self, context: Any) -> None:
        if not self.language:
            self.language, self.target = languages_in(self.task)
        self._add_later_fields()
        self.hide_keys()

    def _add_later_fields(self) -> None:
        """A run of version 0.1.0 has these facts only in the order of its stages and the wording of its notes."""
        if self.selection_notes is None:
            self.selection_notes = [note for note in self.notes if note.startswith("first ")]
            if any(stage.steps for stage in self.stages):
                self.backbone_stage, self.model_stage = self.stages[0].key, self.stages[-2].key

    def hide_keys(self) -> None:
        """Hides the keys in the name, settings and notes, also of a run that was stored with them."""
        shown = shown_settings(self.system, self.settings)
        for name in (name for name, value in shown.items() if value != self.settings[name]):
            self.notes = [f"{name}={shown[name]}" if note.startswith(f"{name}=") else note for note in self.notes]
        self.system, self.settings = shown_system(self.system), shown

    @property
    def has_samples(self) -> bool:
        said = self.sampled or self.settings.get("samples") or self.settings.get("sampled")
        return bool(said) or any(name.startswith("pass@") for name in self.scores)

    @classmethod
    def load(cls, path: Path) -> "Run":
        return read_model(cls, path / "run.json", FORMAT)

    def rows(self) -> list[dict[str, Any]]:
        """Reads each example's id, source, reference, prediction and statistics."""
        with self._reading("examples.jsonl") as path:
            rows = [json.loads(line) for line in read_lines(path)]
            if len(rows) != self.examples or not all(row.keys() >= _ROW_FIELDS for row in rows):
                raise ValueError(f"it does not have {self.examples:,} whole rows")
            return rows

    def resamples(self) -> dict[str, "np.ndarray"]:
        """Reads each metric's score on each resample of the examples."""
        import numpy as np

        from harness.metrics.bootstrap import RESAMPLES

        with self._reading("resamples.json") as path:
            stored = json.loads(path.read_bytes()) if path.exists() else {}
            return {name: np.frombuffer(b64decode(text), "<f4").reshape(RESAMPLES) for name, text in stored.items()}

    def curves(self) -> dict[str, Any]:
        """Reads each trained stage's `train` and `valid` points."""
        with self._reading("curves.json") as path:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.path / name
        except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
            raise HarnessError(f"{self.path} is damaged: cannot read {name} ({error}).") from None

    def save(self, rows: Iterable[Mapping[str, Any]], resamples: Mapping[str, "np.ndarray"]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(self.path / "examples.jsonl") as file:
            file.writelines(json.dumps(row).encode() + b"\n" for row in rows)
        with replacing(self.path / "resamples.json") as file:
            texts = {name: b64encode(scores.astype("<f4").tobytes()).decode() for name, scores in resamples.items()}
            file.write(json.dumps(texts).encode())
        with replacing(self.path / "run.json") as file:
            file.write(json.dumps(self.model_dump(mode="json"), indent=2).encode() + b"\n")

    def save_curves(self, curves: Mapping[str, Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(self.path / "curves.json") as file:
            file.write(json.dumps(curves).encode())


def content_of(pairs: Sequence[tuple[str, str]]) -> str | None:
    return fingerprint([pairs]) if pairs[0][0] else None


def candidates_in(row: Mapping[str, Any]) -> list[str]:
    return [row["prediction"]] if isinstance(row["prediction"], str) else row["prediction"] or []


def best_candidate(row: Mapping[str, Any]) -> str:
    return "".join(candidates_in(row)[:1])


def find_run(name: str, runs_dir: Path) -> Run:
    """Finds a run by its folder, its folder's name in `runs_dir`, or its system's name if only one run has that."""
    for path in (Path(name), runs_dir / name):
        if (path / "run.json").is_file():
            return Run.load(path)
    named = (
        [run for run in load_runs(folder) if run.system == shown_system(name)]
        for folder in (runs_dir, runs_dir / FLOORS)
    )
    found = next(filter(None, named), [])
    if len(found) > 1:
        raise HarnessError(f"Several runs are named {name!r}. Choose one: {', '.join(str(run.path) for run in found)}.")
    if not found:
        raise HarnessError(f"{name!r} is neither a run's folder nor a system with a run in {runs_dir}.")
    return found[0]


def load_runs(runs_dir: Path) -> list[Run]:
    """Every readable run in a folder. The others are named in the log."""
    runs = []
    for folder in sorted(runs_dir.glob("*/")):
        try:
            if (folder / "run.json").exists() or (folder / "examples.jsonl").exists():
                runs.append(Run.load(folder))
        except HarnessError as error:
            log(f"Skipped: {error}", "yellow")
    return runs


def languages_in(task: str) -> tuple[str, str | None]:
    """Returns the language and the target that a built-in task's name gives."""
    language, _, target = task.rpartition(":")[2].removesuffix("-summ").partition("-to-")
    return language, target or None
