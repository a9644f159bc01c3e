"""Python's driver is `calls.py`."""

import ast
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from harness.languages.encoding import MARKER, STEPS, Arguments
from harness.languages.python import syntax

REPEATS = 1

_DRIVER = Path(__file__).with_name("calls.py").read_text(encoding="utf-8")
_STEPS_A_TURN = 4
# Reading an empty Queue is an exception in other languages. Here it would wait for a thread that does not exist.
_NO_WAITING = "import threading; threading.Condition.wait = None\n"


def program(code: str, names: Collection[str], inputs: Sequence[Arguments], checked: bool, prelude: str = "") -> str:
    code, entry = syntax.place(code, names, len(inputs[0]))
    if checked:
        with suppress(SyntaxError):  # Loading it will say so.
            code = _NO_WAITING + ast.unparse(_Checking(code).generic_visit(syntax.abstract_tree(code)))
    load = f"lambda checks: _load({prelude + code!r}, {entry!r}, _names | checks)"
    return f"_names = dict(globals())\n{_DRIVER}\nrun({load}, {inputs!r}, {MARKER!r}, {STEPS * _STEPS_A_TURN}, _report)"


def variants(code: str) -> list[str]:
    return []


class _Checking(ast.NodeTransformer):
    """Every operation, call and loop turn passes through `harness_checked`, and every list's index is watched."""

    def __init__(self, code: str) -> None:
        self._maps = set(re.findall(r"(\w+) = (?:\{|\w*dict\(|Counter\()", code, re.IGNORECASE))

    def visit(self, node: ast.AST) -> ast.AST | list[ast.AST]:
        self.generic_visit(node)
        if isinstance(node, ast.For | ast.While):
            node.body.insert(0, ast.Expr(_checked(ast.Constant(0))))
        if (
            isinstance(node, ast.Subscript)
            and getattr(node.value, "id", None) not in self._maps
            and not any(isinstance(each, ast.Slice | ast.UnaryOp) for each in ast.walk(node.slice))
        ):
            node.slice = ast.Call(ast.Name("harness_index"), [node.slice], [])
        if isinstance(node, ast.AugAssign):
            return [node, ast.Expr(_checked(node.target))]
        varies = isinstance(node, ast.BinOp | ast.Call) and any(isinstance(each, ast.Name) for each in ast.walk(node))
        return _checked(node) if varies and isinstance(node, ast.expr) else node


def _checked(value: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("harness_checked"), [value], [])
