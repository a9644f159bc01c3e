"""TransCoder's scripts in Python."""

import ast
import re
from collections.abc import Sequence
from typing import Any

from harness.judging.tests.script import CALL, STUB, halves, is_void
from harness.languages import trees
from harness.languages.entry import Entry
from harness.languages.python import syntax
from harness.languages.types import ANY

# What the functions' own files imported or defined, where the name leaves no doubt.
_CUSTOMARY = """import queue
from queue import PriorityQueue, Queue
from heapq import *
from bisect import bisect_left, bisect_right
from functools import cmp_to_key, reduce
xrange, Set, sys.maxint, INT_MAX, INT_MIN = range, set, sys.maxsize, 2**31 - 1, -(2**31)
maxsize = maxint = sys.maxsize
"""
_RUN_TOGETHER = re.compile(r"(?<=[\w\])])(?<!\belse)(?<!\bglobal) (?=\w+(?:\[[^]\n]*\])? [-+]?= )")


def program(script: str, code: str, names: Sequence[str]) -> str:
    """The candidate gets a module of its own, so it needs no new name and can rebind nothing of the script's."""
    head, tail = halves(script)
    (gold, *_) = (each for each in syntax.callees(head) if each.name == "f_gold")
    code, call = syntax.place(code, Entry(names, [ANY] * (gold.arity.stop - 1)))
    imports = trees.edited(head, [(gold.node.start_byte, gold.node.end_byte, "")])
    return f"{imports}\nf_filled = _load({code!r}, {call!r}, globals()){_reporting(tail)}"


def reference_programs(script: str) -> list[str]:
    """Some references call `sorted` and drop its result. In the published script, a candidate sorts for them."""
    head, tail = halves(script)
    sorting = re.sub(r"^( +)sorted \( (\w+) \)$", r"\1\2.sort()", head, flags=re.MULTILINE)
    return [f"{each}f_filled = f_gold{_reporting(tail)}" for each in dict.fromkeys([head, sorting])]


def _reporting(tail: str) -> str:
    """The last line goes past `sys.stdout`, which a candidate may have replaced."""
    tail = f"\n{STUB} = lambda *_: 1" + re.sub(r'print\("#Results.*', "_calls.end()", tail)
    if is_void(tail):
        return re.sub(CALL, r"\g<0>; _calls.result(filled_function_param[i])", tail)
    return re.sub(CALL, r"_calls.result(\g<0>, \1)", tail)


def retry_program(script: str, code: str, names: Sequence[str]) -> None:
    return None


def inputs(tail: str) -> list[list[Any]]:
    found = re.search(r"^ *param = (\[.*?\])\s*\n *(?:n_success|filled_function_param) = ", tail, re.S | re.M)
    rows = ast.literal_eval(syntax.abstract_tree(found[1], "eval")) if found else []
    return [[list(each) if isinstance(each, tuple) else each for each in row] for row in rows]


def prelude(code: str) -> str:
    return _CUSTOMARY


def repaired(code: str) -> str:
    """Some lost the semicolons between their assignments, or the mark of a continued line."""
    try:
        syntax.abstract_tree(code)
    except SyntaxError:
        return re.sub(r"(?<=[-+*/])\n\s*", " ", _RUN_TOGETHER.sub("; ", code))
    return code


def constant_function(signature: str, value: Any) -> str:
    return f"{signature}\n    return {value!r}"
