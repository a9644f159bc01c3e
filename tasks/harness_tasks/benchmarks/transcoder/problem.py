"""One of TransCoder's problems, with all that its scripts and its other languages show of the source."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.judging.differential.source import SourceFunction
from harness.judging.tests.script import ScriptRules, inputs_of
from harness.languages.entry import parameters_of
from harness.languages.forms import as_plain
from harness.languages.parameters import Parameter
from harness.support.files import source_digest
from harness_tasks.benchmarks.transcoder import cpp, java, python

RULES: dict[str, ScriptRules] = {"java": java, "python": python, "cpp": cpp}


@dataclass(frozen=True)
class Problem(SourceFunction):
    scripts: Mapping[str, str]
    """By language."""
    java_twin: str = ""
    """For a Python function, the same problem's in Java, which has types."""

    @property
    def code(self) -> str:
        return self.example.source.removeprefix("public : ")  # Some were cut out of a C++ class.

    @property
    def prelude(self) -> str:
        return RULES[self.task.language].prelude(self.code)

    @property
    def identity(self) -> list[Any]:
        return [self.code, self.scripts, self.java_twin, source_digest(Path(__file__).parent)]

    @cached_property
    def entry_names(self) -> list[str]:
        return [*super().entry_names, "f_gold", "f_filled"]

    def given_inputs(self) -> Iterator[list[list[Any]]]:
        for language in sorted(self.scripts, key=lambda each: (each != self.task.language, each)):
            yield inputs_of(self.scripts[language], RULES[language])

    def suggested_parameters(self) -> list[Parameter]:
        return parameters_of("java", as_plain("java", self.java_twin)) or []
