"""A source, as a function that can be called."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from harness.judging.verdict import shown
from harness.languages import LANGUAGES
from harness.languages.classes import Class, classes_in, resolved
from harness.languages.entry import Callee, Entry
from harness.languages.tracing import reached
from harness.languages.types import Parameter, Type


@dataclass(frozen=True)
class SourceFunction:
    """A benchmark that knows more about its functions than their code says overrides these methods."""

    language: str
    text: str
    entry: Entry = field(default_factory=Entry)
    inputs: Sequence[Sequence[Any]] = ()
    """Examples of its arguments."""
    references: Mapping[str, str] = field(default_factory=dict)
    """Translations by language. Only their names are used."""
    preludes: Mapping[str, str] = field(default_factory=dict)
    """By language, what the benchmark defines for sources and translations alike."""

    @property
    def code(self) -> str:
        return self.text

    @property
    def prelude(self) -> str:
        """What the function needs and does not define."""
        return self.preludes.get(self.language, "")

    @property
    def constants(self) -> Mapping[str, float]:
        """Those that it uses and does not define. A translation gets the same."""
        return {}

    @property
    def identity(self) -> list[Any]:
        """All that its inputs and results depend on, as JSON values."""
        return [self.code, self.prelude, self.entry, self.inputs]

    @cached_property
    def callees(self) -> list[Callee]:
        return LANGUAGES[self.language].syntax.callees(self.code)

    @cached_property
    def classes(self) -> dict[str, Class]:
        return classes_in(self.language, self.code)

    @cached_property
    def callee(self) -> Callee | None:
        return self.entry.among(self.callees)

    @property
    def parameters(self) -> list[Parameter]:
        """With the types that the code defines filled in."""
        declared = self.callee.parameters if self.callee else []
        return [
            each._replace(type=resolved(each.type, self.classes)) if each.type.has("unknown") else each
            for each in declared
        ]

    def functions_run(self) -> list[Callee]:
        return reached(self.callee, self.callees) if self.callee else []

    def call(self, types: list[Type]) -> Entry:
        """Returns what a driver needs in order to call it."""
        return self.entry._replace(types=types, index=self.callees.index(self.callee) if self.callee else None)

    def shown_input(self, arguments: list[Any]) -> str:
        return ", ".join(map(shown, arguments))

    @cached_property
    def entry_names(self) -> list[str]:
        """What a translation's entry function is likely called."""
        theirs = (
            Entry(self.entry.names).among(LANGUAGES[name].syntax.callees(code))
            for name, code in self.references.items()
        )
        return [*self.entry.names, *(callee.name for callee in (self.callee, *theirs) if callee)]

    def other_constants(self) -> Mapping[str, float]:
        """Returns other values for those constants whose value is a guess. No result may depend on the choice."""
        return {}

    def given_inputs(self) -> Iterator[Sequence[Sequence[Any]]]:
        """Yields sets of example arguments, the most trusted first."""
        yield self.inputs

    def suggested_parameters(self) -> list[Parameter]:
        """Returns typed parameters for a function that declares no types, if any are known."""
        return []

    def shaped(self, parameter: Parameter) -> Parameter:
        """Returns the parameter with any size that the code only assumes."""
        return parameter
