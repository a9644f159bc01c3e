"""How a candidate is given a source's inputs, when its parameters are not quite the source's."""

from collections.abc import Sequence
from typing import Any

from harness.judging.differential.domain import LENGTH_NAME
from harness.judging.differential.suite import Case, Suite
from harness.languages.entry import Callee
from harness.languages.types import INT, Type


class ArgumentMapping:
    """A list that knows its length needs no length parameter, and a raw array needs one, so either may come or go."""

    def __init__(self, suite: Suite, callee: Callee | None) -> None:
        count = len(suite.types)
        self._parameters = list(callee.parameters) if callee else []
        self._lengths = {pair[0]: pair[1] for pair in suite.lengths}
        self._places: list[tuple[int, int]] = [(n, 0) for n in range(count)]
        """For each argument: the source's that it comes from, and 0 for that, 1 for its length, 2 for its width."""
        self._needs_exact_lengths = any(each.type.raw for each in self._parameters) and not any(
            each.raw for each in suite.types
        )
        if callee and count not in callee.arity:
            if count - len(self._lengths) in callee.arity:
                self._places = [(n, 0) for n in range(count) if n not in self._lengths]
                self._needs_exact_lengths = True
            elif len(self._parameters) > count:
                self._add_lengths(suite.types)
        self.types = [INT if measure else suite.types[n] for n, measure in self._places]

    def _add_lengths(self, types: Sequence[Type]) -> None:
        measures = [(n, measure) for n, type in enumerate(types) for measure in (1, 2)[: type.depth]]
        named = [
            n for n, each in enumerate(self._parameters) if each.type.kind == "int" and LENGTH_NAME.fullmatch(each.name)
        ]
        if any(each.type.raw for each in self._parameters):
            for place, measure in zip(named[: len(self._parameters) - len(types)], measures, strict=False):
                self._places.insert(place, measure)

    def can_take(self, case: Case) -> bool:
        """Whether the input means the same to the candidate, and its types can hold it. A given input must be held."""
        row = case.arguments
        if self._needs_exact_lengths and any(row[n] != len(row[each]) for n, each in self._lengths.items()):
            return False
        pairs = zip(self._parameters, self.arguments(case), strict=False)
        return case.given or all(_holds(*each) for parameter, value in pairs for each in parameter.type.scalars(value))

    def arguments(self, case: Case) -> list[Any]:
        row = case.arguments
        return [
            row[n] if not measure else len(row[n]) if measure == 1 else len((row[n] or [[]])[0])
            for n, measure in self._places
        ]

    def as_the_sources(self, case: Case, afterwards: Any) -> Any:
        """Returns the candidate's arguments after a call, in the places of the source's."""
        if any(type.has("choice") for type in self.types):  # A class is judged by its results.
            return case.arguments
        if not isinstance(afterwards, list) or len(afterwards) != len(self._places):
            return afterwards
        own = {n: value for (n, measure), value in zip(self._places, afterwards, strict=True) if not measure}
        return [own.get(n, value) for n, value in enumerate(case.arguments)]


def _holds(type: Type, value: Any) -> bool:
    """An integer type may lack negative or 64-bit numbers, but one of under 32 bits is no excuse."""
    if type.kind in ("int", "any") and isinstance(value, int) and type.bits >= 32:
        return type.limits[0] <= value <= type.limits[1]
    if type.kind == "char" and isinstance(value, str):
        return value.isascii()
    return value is not None or type.kind == "any"
