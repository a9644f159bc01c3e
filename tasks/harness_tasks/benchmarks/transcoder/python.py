"""TransCoder's scripts in Python."""

import ast
import re
from collections.abc import Collection
from typing import Any

from harness.judging.tests.script import REFERENCE, halves
from harness.languages.python import syntax

# What the functions' own files imported or defined, where the name leaves no doubt.
_CUSTOMARY = """from queue import PriorityQueue, Queue
from heapq import *
from bisect import bisect_left, bisect_right
from functools import cmp_to_key, reduce
xrange, Set, sys.maxint, INT_MAX, INT_MIN = range, set, sys.maxsize, 2**31 - 1, -(2**31)
"""


def program(script: str, code: str, names: Collection[str]) -> str:
    """The candidate gets a module of its own, so it needs no new name and can rebind nothing of the script's."""
    head, tail = _halves(script)
    (gold, *_) = syntax.callees(head)
    code, call = syntax.place(code, names, gold.arity.stop - 1)
    shared = f"{{name: value for name, value in globals().items() if name != {REFERENCE!r}}}"
    return f"{head}f_filled = _load({code!r}, {call!r}, {shared}){tail}"


def reference_program(script: str) -> str:
    head, tail = _halves(script)
    return f"{head}f_filled = {REFERENCE}{tail}"


def _halves(script: str) -> tuple[str, str]:
    head, tail = halves(script)
    return head, tail.replace('print("#Results', '_report("#Results')


def retry_program(script: str, code: str, names: Collection[str]) -> None:
    return None


def inputs(tail: str) -> list[list[Any]]:
    found = re.search(r"^ *param = (\[.*?\])\s*\n *(?:n_success|filled_function_param) = ", tail, re.S | re.M)
    rows = ast.literal_eval(syntax.abstract_tree(found[1], "eval")) if found else []
    return [[list(each) if isinstance(each, tuple) else each for each in row] for row in rows]


def prelude(code: str) -> str:
    return _CUSTOMARY


def reference_function(head: str, start: int) -> str:
    return head


def constant_function(signature: str, value: Any) -> str:
    return f"{signature}\n    return {value!r}"
