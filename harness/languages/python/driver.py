"""Python's driver is `calls.py`, which the toolchain gives to every program."""

from collections.abc import Sequence

from tree_sitter import Node

from harness.languages import calls, trees
from harness.languages.entry import Entry
from harness.languages.python import syntax
from harness.languages.tracing import Tracer, joined, varies

encode = calls.as_json

_TYPING = "from typing import Any, Callable, Dict, Iterable, List, Optional, Sequence, Set, Tuple, Union\n"
# Reading an empty Queue is an exception in other languages. Here it would wait for a thread that does not exist.
_NO_WAITING = "import threading; threading.Condition.wait = lambda *_: [].pop()\n"


def program(code: str, entry: Entry, prelude: str = "", traced: bool = False) -> str:
    return calling(*syntax.place(code, entry), prelude, traced)


def calling(code: str, name: str, prelude: str, traced: bool, methods: Sequence[str] = ()) -> str:
    """Returns the program for a function or, with `methods`, for a class."""
    names = "globals() | {'harness_trace': _calls.trace}" if traced else "globals()"
    run = f"_calls.run(lambda: _load({code!r}, {name!r}, {names}), {list(methods)})"
    return f"{_TYPING}{_NO_WAITING if traced else ''}{prelude}\n{run}"


def variants(code: str) -> list[tuple[str, str | None]]:
    return []


def constant(name: str, value: float) -> str:
    return f"{name} = {value}\n"


class PythonTracer(Tracer):
    """Every operation, call and loop turn is a step, and is checked for overflow."""

    BRANCH = "harness_trace.branch({number}, ({condition}))"
    COMPARISON = "harness_trace.compare({number}, {left}, '{operator}', {right})"
    REPEATED = ()
    UNTOUCHED = ("parameters", "type", "case_pattern")

    def is_condition(self, node: Node, parent: Node) -> bool:
        if parent.type in ("conditional_expression", "if_clause"):
            return node == parent.named_children[parent.type == "conditional_expression"]
        return super().is_condition(node, parent)

    def checked(self, node: Node, parts: list[str]) -> str | None:
        children, operator = node.children, trees.field(node, "operator")
        if node.type in ("for_statement", "for_in_clause") and (items := node.child_by_field_name("right")):
            parts[children.index(items)] = f"harness_trace.items(({parts[children.index(items)]}))"
        elif node.type == "while_statement":
            parts[1] = f"harness_trace.value({parts[1]})"
        elif node.type == "augmented_assignment":
            return f"{joined(node, parts)}; harness_trace.value({trees.text(children[0])})"
        elif node.type == "subscript" and _has_computed_index(node):
            parts[2] = f"harness_trace.index({trees.text(children[0])}, {parts[2]})"
        elif node.type == "binary_operator" and len(children) == 3 and varies(node):
            if operator == "*":
                return f"harness_trace.product({parts[0]}, {parts[2]})"
            if operator in ("**", "<<"):
                parts[2] = f"harness_trace.size({parts[2]})"
            return f"harness_trace.value({joined(node, parts)})"
        elif node.type == "call":
            return f"harness_trace.value({joined(node, parts)})"
        return None


def _has_computed_index(subscript: Node) -> bool:
    """Whether it has one index that is not written as negative, into something that can be read twice."""
    children = subscript.children
    written = any(trees.descendants(children[2], "slice", "unary_operator"))
    return len(children) == 4 and not written and not any(trees.descendants(children[0], "call"))


TRACER = PythonTracer
