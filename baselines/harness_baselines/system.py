"""Turns a planning function and its settings into a system that the runner can run."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from harness.core import DEFAULT_SEED, Corpus, HarnessError, Plan, Stage, Task, fingerprint
from harness.languages import EXECUTABLE
from harness_baselines.settings import Settings, TrainingSettings

S = TypeVar("S", bound=Settings, covariant=True)

_LONGEST_TEMPLATE = 40
_SHARE_OF_PEAK = 0.5
_LONG_HOURS = 24


@dataclass(frozen=True)
class Setup(Generic[S]):
    """All that a system plans from."""

    settings: S
    seed: int
    corpus: Corpus
    task: Task
    changed: Collection[str] = ()
    """The names of the settings that differ from the preset's."""

    def refuse_changes_to(self, names: Collection[str], reason: str) -> None:
        if unused := [name for name in self.changed if name in names]:
            raise HarnessError(f"The setting {unused[0]} has no effect {reason}.")

    @property
    def identity(self) -> dict[str, Any]:
        """All that affects a prediction, apart from the system's own data and files."""
        return {
            "settings": {key: value for key, value in self.settings.effective().items() if key != "repairs"},
            "seed": self.seed,
            "task": [self.task.language, self.task.target],
        }


@dataclass(frozen=True)
class ConfiguredSystem:
    name: str
    planning: Callable[[Setup[Any]], Plan]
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
        for key in ("template", "system_prompt"):
            if len(changed.get(key, "")) > _LONGEST_TEMPLATE:
                changed[key] = f"#{fingerprint([changed[key]])[:6]}"
        notes = [f"{key}={text}" for key, text in changed.items()]
        if isinstance(self.chosen, TrainingSettings) and self.preset != "paper":
            notes.insert(0, f"{self.preset} preset" + ("" if "backbone" in changed else f" ({self.chosen.backbone})"))
        return notes + ([] if self.seed == DEFAULT_SEED else [f"seed {self.seed}"])

    def plan(self, task: Task, corpus: Corpus) -> Plan:
        changed = [name for name, value in self.chosen if value != getattr(self.unchanged, name)]
        if "repairs" in changed and not (task.language in EXECUTABLE and task.target in EXECUTABLE):
            raise HarnessError("Repairs need a translation between two languages that can be run.")
        plan = self.planning(Setup(self.chosen, self.seed, corpus, task, changed))
        if not isinstance(self.chosen, TrainingSettings):
            return plan
        heading = ", ".join(filter(None, [f"Plan with the {self.preset} preset", self.preset_reason]))
        return replace(plan, heading=heading, warning=self._warning)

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
