"""Turns a planning function and its settings into a system that the runner can run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from harness.core import DEFAULT_SEED, Corpus, HarnessError, Plan, Stage, Task, fingerprint
from harness_baselines.settings import Settings, TrainingSettings

S = TypeVar("S", bound=Settings)

_LONGEST_TEMPLATE = 40
_SHARE_OF_PEAK = 0.5
_LONG_HOURS = 24


@dataclass(frozen=True)
class Job(Generic[S]):
    """What a system that needs no lab plans from."""

    settings: S
    seed: int
    corpus: Corpus
    task: Task

    @property
    def identity(self) -> dict[str, Any]:
        """All that affects a prediction, apart from the system's own data and files."""
        return {
            "settings": self.settings.effective(),
            "seed": self.seed,
            "task": [self.task.language, self.task.target],
        }


@dataclass(frozen=True)
class ConfiguredSystem:
    name: str
    lab: Callable[[Any, int, Corpus, Task], Any]
    graph: Callable[[Any], Plan]
    preset: str
    unchanged: Settings
    chosen: Settings
    seed: int
    preset_reason: str = ""
    """Why it has this preset, if the user chose none."""

    @property
    def settings(self) -> Mapping[str, Any]:
        trained = isinstance(self.chosen, TrainingSettings)
        return ({"preset": self.preset} if trained else {}) | {"seed": self.seed, **self.chosen.effective()}

    @property
    def notes(self) -> list[str]:
        keys = (key for key in self.chosen.effective() if getattr(self.chosen, key) != getattr(self.unchanged, key))
        changed = {key: self.chosen.spelled(key) for key in keys}
        if len(changed.get("template", "")) > _LONGEST_TEMPLATE:
            changed["template"] = f"#{fingerprint([changed['template']])[:6]}"
        notes = [f"{key}={text}" for key, text in changed.items()]
        if isinstance(self.chosen, TrainingSettings) and self.preset != "paper":
            notes.insert(0, f"{self.preset} preset" + ("" if "backbone" in changed else f" ({self.chosen.backbone})"))
        return notes + ([] if self.seed == DEFAULT_SEED else [f"seed {self.seed}"])

    def plan(self, task: Task, corpus: Corpus) -> Plan:
        lab = self.lab(self.chosen, self.seed, corpus, task)
        if not isinstance(self.chosen, TrainingSettings):
            return self.graph(lab)
        for key in lab.unused:
            if getattr(self.chosen, key, None) != getattr(self.unchanged, key, None):
                raise HarnessError(f"The setting {key} has no effect with the backbone {self.chosen.backbone}.")
        heading = ", ".join(filter(None, [f"Plan with the {self.preset} preset", self.preset_reason]))
        return replace(self.graph(lab), heading=heading, warning=self._warning)

    def _warning(self, pending: Sequence[Stage]) -> str | None:
        operations = sum(stage.operations for stage in pending)
        if not operations or not isinstance(self.chosen, TrainingSettings):
            return None
        from harness_baselines.modeling.hardware import Hardware

        hardware = Hardware.detect(self.chosen.precision)
        hours = operations / (_SHARE_OF_PEAK * hardware.operations_per_second()) / 3600
        if hours < _LONG_HOURS:
            return None
        return (
            f"Training will take roughly {hours / 24:.1f} days on this machine ({hardware.name}). Use a recent GPU, "
            "or --preset small (under 45 minutes on two cores) or --preset tiny (about a minute)."
        )
