"""Chooses the function of a candidate that a test should call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from harness.languages import LANGUAGES, trees
from harness.languages.functions import Function
from harness.languages.types import Parameter, Type

ENTRY_NAME = "entry_function"
"""What the entry function is called where it must be renamed, or cannot be found."""


@dataclass(frozen=True)
class Callee:
    """A function that a test could call."""

    function: Function
    parameters: list[Parameter]
    arity: range
    static: bool = True

    @property
    def name(self) -> str:
        return self.function.name.rpartition("::")[2].strip()

    @property
    def node(self) -> Node:
        return self.function.node

    @property
    def owners(self) -> tuple[str, ...]:
        """The classes and namespaces that it is in, or that its name says it is in."""
        qualifiers = map(str.strip, self.function.name.split("::")[:-1])
        return (*(trees.field(scope, "name") for scope in self.function.scopes), *qualifiers)


class Entry(NamedTuple):
    """What is known of the function to call."""

    names: Sequence[str] = ()
    """What it is likely called."""
    types: Sequence[Type] | None = None
    """Those of the arguments that it will get."""
    index: int | None = None  # type: ignore[assignment]
    """Its place among the code's callees, once it has been chosen."""
    owner: str = ""
    methods: Sequence[int] = ()
    """If it is a class: its name, and the places of the methods to call among its own."""

    def among(self, callees: Sequence[Callee]) -> Callee | None:
        """Prefers a likely name, the right number of parameters, one that no other uses, and then the right types."""
        if self.index is not None:
            return callees[self.index] if self.index < len(callees) else None
        likely = set(map(plain_name, self.names))
        used = {name for callee in callees for name in names_in(callee.node) - {callee.name}}

        def merit(callee: Callee) -> tuple[int, ...]:
            named, unused = plain_name(callee.name) in likely, callee.name not in used
            fits = self.types is None or len(self.types) in callee.arity
            return named and fits, named and unused, fits, unused, named, likeness(callee, self.types or ())

        return max(callees, key=merit, default=None)


def likeness(callee: Callee, types: Sequence[Type]) -> int:
    """Counts the ways in which a function's parameters are like these types."""
    pairs = zip((parameter.type for parameter in callee.parameters), types, strict=False)
    return sum(2 * (a.depth == b.depth) + 2 * (a.base.kind == b.base.kind) + (a.base == b.base) for a, b in pairs)


def names_in(node: Node) -> set[str]:
    return set(map(trees.text, trees.descendants(node, "identifier", "field_identifier", "property_identifier")))


def function_names(language: str, code: str) -> list[str]:
    return [callee.name for callee in LANGUAGES[language].syntax.callees(code)]


def parameters_of(language: str, code: str) -> list[Parameter] | None:
    """Returns the parameters of the code's entry function, or None if it has no function."""
    entry = Entry().among(LANGUAGES[language].syntax.callees(code))
    return entry.parameters if entry else None


def plain_name(name: str) -> str:
    """Returns what is left of a name in any case style."""
    return name.replace("_", "").lower()
