"""A class as a source: its input is a constructor's arguments and a sequence of calls, and its result is theirs."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from harness.judging.differential.signatures import likeliest_type
from harness.judging.differential.source import SourceFunction
from harness.judging.verdict import shown
from harness.languages.classes import Class, resolved
from harness.languages.entry import Callee, Entry
from harness.languages.tracing import reached
from harness.languages.types import Parameter, Type, list_of


@dataclass(frozen=True)
class SourceClass(SourceFunction):
    """Its entry has the class's name, and the places of the methods to call."""

    @property
    def owner(self) -> Class:
        return self.classes[self.entry.owner]

    @property
    def methods(self) -> list[Callee]:
        return [self.owner.methods[n] for n in self.entry.methods]

    @cached_property
    def callee(self) -> Callee:
        own = [each._replace(type=self._type(each, self.owner.constructor)) for each in self.owner.fields]
        choices = (
            Type("tuple", tuple(self._type(each, method) for each in method.parameters)) for method in self.methods
        )
        parameters = [*own, Parameter("calls", list_of(Type("choice", tuple(choices))))]
        return Callee(self.methods[0].function, parameters, range(len(parameters), len(parameters) + 1))

    def _type(self, parameter: Parameter, function: Callee | None) -> Type:
        return likeliest_type(parameter._replace(type=resolved(parameter.type, self.classes)), function)

    def functions_run(self) -> list[Callee]:
        starts = [*filter(None, [self.owner.constructor]), *self.methods]
        found = (each for start in starts for each in reached(start, [*self.callees, *self.owner.methods]))
        return list({each.node.start_byte: each for each in found}.values())

    def call(self, types: list[Type]) -> Entry:
        return self.entry._replace(types=types)

    def shown_input(self, arguments: list[Any]) -> str:
        *given, calls = arguments
        steps = [(self.entry.owner, given), *((self.methods[n].name, own) for n, own in calls)]
        return "; ".join(f"{name}({', '.join(map(shown, own))})" for name, own in steps)

    def last_called(self, shown_input: str) -> str:
        """Returns the name of the method that ends an input, as it is shown."""
        names = "|".join(re.escape(each.name) for each in self.methods)
        return (re.findall(rf"\); ({names})\(", shown_input) or [""])[-1]
