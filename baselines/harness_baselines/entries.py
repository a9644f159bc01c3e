"""What the catalog has for each system: the tasks that it can do, its settings, and the function that plans it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import ValidationError

from harness.core import HarnessError, Plan, Task
from harness.languages import language_title
from harness.support.redaction import shown_address
from harness.support.text import one_of
from harness_baselines.settings import Settings, TrainingSettings
from harness_baselines.system import Setup

PRESETS = {
    "paper": "CodeBERT or PLBART at the paper's sizes; for a GPU",
    "small": "SmolLM2-135M, or another small backbone, and few steps; under 45 minutes on two cores",
    "tiny": "a shrunken random model that downloads nothing; about a minute",
}


class Scope(NamedTuple):
    fits: Callable[[Task], bool]
    refusal: str
    direction: tuple[str, str] | None = None
    """The two languages, if it translates in only one direction. They may be a user's own."""


def one_way(language: str, target: str) -> Scope:
    refusal = f"translates {language_title(language)} into {language_title(target)}"
    return Scope(lambda task: (task.language, task.target) == (language, target), refusal, (language, target))


ANY = Scope(lambda task: True, "")
SUMMARIES = Scope(lambda task: not task.target, "summarizes code, as the tasks that end in -summ ask")
TRANSLATIONS = Scope(lambda task: bool(task.target), "translates code")
BOTH_WAYS = Scope(lambda task: {task.language, task.target} == {"java", "python"}, "translates between Java and Python")
SUPERVISED = Scope(
    lambda task: task.has_train_split, "learns from a task's train split, such as your own pairs of functions"
)


@dataclass(frozen=True)
class Entry:
    scope: Scope
    planning: Callable[[Setup[Any]], Plan]
    settings: type[Settings]
    description: str = ""
    given: Mapping[str, Any] = field(default_factory=dict)
    """Settings that its name stands for, unless a preset has others."""
    translating: "Entry | None" = None
    """What takes its place on a translation task."""

    def on(self, task: Task) -> "Entry":
        return self.translating if task.target and self.translating else self

    @property
    def trains(self) -> bool:
        return issubclass(self.settings, TrainingSettings)

    @property
    def setting_names(self) -> list[str]:
        return list(self.settings.model_fields)

    def preset(self, preset: str, changes: Mapping[str, Any] | None = None) -> Settings:
        kind = self.settings
        values = {key: value for key, value in kind.PRESET_CHANGES.get(preset, {}).items() if key in kind.model_fields}
        values |= {one_of(key, kind.model_fields, "setting"): value for key, value in (changes or {}).items()}
        try:
            return kind(**{**self.given, **values})
        except ValidationError as error:
            key, fault = str(error.errors()[0]["loc"][0]), error.errors()[0]
            value = f" to {fault['input']!r}" if kind.model_fields[key].repr else ""  # It may hold a secret.
            raise HarnessError(f"Cannot set {key}{value}: {fault['msg'].removeprefix('Value error, ')}.") from None

    def describe_settings(self) -> Iterator[list[str]]:
        """Yields each setting's name; then its meaning, its default, and its value in the presets that differ."""
        presets = {name: self.preset(name) for name in PRESETS}
        for key, each in type(presets["paper"]).model_fields.items():
            default = presets["paper"].spelled(key)
            others = [f"{name}: {own.spelled(key)}" for name, own in presets.items() if own.spelled(key) != default]
            default = shown_address(default) if key == "base_url" else default
            yield [key, f"{each.description or ''} [{'; '.join([default, *others])}]".strip()]
