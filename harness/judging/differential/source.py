"""An example's source, as a function that can be called."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from harness.core import Example, Task
from harness.languages.entry import function_names
from harness.languages.parameters import Parameter


@dataclass(frozen=True)
class SourceFunction:
    """A benchmark that knows more about its functions than their code says overrides these."""

    task: Task
    example: Example

    @property
    def code(self) -> str:
        return self.example.source

    @property
    def prelude(self) -> str:
        """What the function needs and does not define."""
        return ""

    @property
    def identity(self) -> list[Any]:
        """All that its inputs and results depend on, as JSON values."""
        return [self.code, self.prelude]

    @cached_property
    def entry_names(self) -> list[str]:
        """What a translation's entry function is likely called."""
        assert self.task.target
        sides = (self.task.language, self.example.source), (self.task.target, self.example.reference)
        return [name for language, code in sides for name in function_names(language, code)]

    def given_inputs(self) -> Iterator[list[list[Any]]]:
        """Yields sets of example arguments, the most trusted first."""
        yield from ()

    def suggested_parameters(self) -> list[Parameter]:
        """Returns typed parameters for a function that declares no types, if any are known."""
        return []
