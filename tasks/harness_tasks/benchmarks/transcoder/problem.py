"""One of TransCoder's problems, with all that its scripts and its other languages show of the source."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.judging.differential.source import SourceFunction
from harness.judging.tests.script import ScriptRules, inputs_of
from harness.languages.entry import parameters_of
from harness.languages.forms import as_plain
from harness.languages.types import Parameter
from harness.support.files import source_digest
from harness_tasks.benchmarks.transcoder import constants, cpp, java, python

RULES: dict[str, ScriptRules] = {"java": java, "python": python, "cpp": cpp}


@dataclass(frozen=True)
class Problem(SourceFunction):
    scripts: Mapping[str, str] = field(default_factory=dict)
    """By language."""
    java_twin: str = ""
    """For a Python function, the same problem's in Java, which has types."""

    @cached_property
    def code(self) -> str:
        return RULES[self.language].repaired(self.text)

    @property
    def prelude(self) -> str:
        return RULES[self.language].prelude(self.code)

    @cached_property
    def constants(self) -> Mapping[str, float]:
        return constants.constants(self.code)

    @property
    def identity(self) -> list[Any]:
        return [self.text, self.scripts, self.java_twin, source_digest(Path(__file__).parent)]

    @cached_property
    def entry_names(self) -> list[str]:
        return [*super().entry_names, "f_gold", "f_filled"]

    def other_constants(self) -> Mapping[str, float]:
        return {
            name: value for name, value in constants.constants(self.code, 1).items() if value != self.constants[name]
        }

    def given_inputs(self) -> Iterator[list[list[Any]]]:
        for language in sorted(self.scripts, key=lambda each: (each != self.language, each)):
            if not constants.dimensions(self.code):
                yield inputs_of(self.scripts[language], RULES[language])

    def suggested_parameters(self) -> list[Parameter]:
        return parameters_of("java", as_plain("java", self.java_twin)) or []

    def shaped(self, parameter: Parameter) -> Parameter:
        type = parameter.type
        if type.depth != 2 or not constants.dimensions(self.code):
            return parameter
        row = replace(type.items[0], size=constants.MATRIX_SIZE)
        return parameter._replace(type=replace(type, items=(row,), size=constants.MATRIX_SIZE))
