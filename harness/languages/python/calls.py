"""Runs in the sandbox, as text: calls a function on each input, and reports what it did as JSON."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence, Set
from numbers import Integral, Real
from typing import Any

_LIMITS = {sys.maxsize, -sys.maxsize, -sys.maxsize - 1}


class Undefined(BaseException):
    """The source's own handlers let it pass."""


def run(load: Any, inputs: Sequence[Sequence[Any]], marker: str, steps: int, report: Callable[[str], object]) -> None:
    left, wrapped = steps, False

    def index(value: Any) -> Any:
        nonlocal wrapped
        wrapped = wrapped or (type(value) is int and value < 0)
        return value

    def checked(value: Any) -> Any:
        nonlocal left
        left -= 1
        if left < 0:
            raise Undefined("too many steps")
        if type(value) is int and not -0x80000000 <= value <= 0x7FFFFFFF and value not in _LIMITS:
            raise Undefined("overflow")
        return value

    function, output = load({"harness_checked": checked, "harness_index": index}), sys.stdout
    sys.setrecursionlimit(steps)  # Other languages recurse deeper than Python's default.
    for arguments in inputs:
        left, wrapped = steps, False
        try:
            made = {"result": function(*arguments), "arguments": arguments}
            line = json.dumps(made | {"wrapped": wrapped}, default=_plain, skipkeys=True)
        except (Exception, Undefined) as error:
            line = json.dumps({"fault": f"{type(error).__name__}: {error}"[:300]})
        output.flush()
        report(marker + line)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Set):
        return {"unordered": list(value)}
    return list(value) if isinstance(value, Iterable) else repr(value)
