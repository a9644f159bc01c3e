"""Chooses the function of a candidate that a test should call."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from harness.languages import LANGUAGES, trees
from harness.languages.functions import Function
from harness.languages.parameters import Parameter

ENTRY_NAME = "entry_function"
"""What the entry function is called where it must be renamed, or cannot be found."""
SECRET = "s" + secrets.token_hex(8)
"""Is added to a test's own names and result lines, so that a candidate can neither call nor print them."""


@dataclass(frozen=True)
class Callee:
    """A function that a test could call."""

    function: Function
    parameters: list[Parameter]
    arity: range
    static: bool

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def node(self) -> Node:
        return self.function.node

    @property
    def owners(self) -> tuple[str, ...]:
        return tuple(trees.field(scope, "name") for scope in self.function.scopes)


def function_names(language: str, code: str) -> list[str]:
    return [callee.name for callee in LANGUAGES[language].syntax.callees(code)]


def parameters_of(language: str, code: str) -> list[Parameter] | None:
    """Returns the parameters of the code's entry function, or None if it has no function."""
    entry = entry_function(LANGUAGES[language].syntax.callees(code), (), 0)
    return entry.parameters if entry else None


def entry_function(callees: Sequence[Callee], names: Collection[str], arguments: int) -> Callee | None:
    """Prefers one of the likely `names`, then the right number of parameters, then one that no other function uses."""
    likely = set(map(_plain, names))
    used: set[str] = set()
    for callee in callees:
        used |= set(map(trees.text, trees.descendants(callee.node, "identifier", "field_identifier"))) - {callee.name}

    def merit(callee: Callee) -> tuple[bool, ...]:
        named, fits = _plain(callee.name) in likely, arguments in callee.arity
        return named and fits, named and callee.name not in used, fits, callee.name not in used, named

    return max(callees, key=merit, default=None)


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
