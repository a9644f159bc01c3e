"""A source, as a function that can be called."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from harness.languages import LANGUAGES
from harness.languages.entry import Callee, Entry
from harness.languages.types import Parameter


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
        return [self.code, self.prelude, list(self.entry.names), self.entry.index, self.inputs]

    @cached_property
    def callees(self) -> list[Callee]:
        return LANGUAGES[self.language].syntax.callees(self.code)

    @cached_property
    def callee(self) -> Callee | None:
        return self.entry.among(self.callees)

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
