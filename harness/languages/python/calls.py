"""Runs in the sandbox: calls a function on each input, and reports what it did as JSON."""

import inspect
import json
import operator
import os
import sys
import typing
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from decimal import Decimal
from enum import Enum, EnumType
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Any, NamedTuple

from harness.languages.calls import MARKER, STEPS

_STEPS = 2 * STEPS
"""Every operation counts here, and not only loop turns and calls."""
_LIMITS = {sys.maxsize, -sys.maxsize, -sys.maxsize - 1}
_MOST_BITS = 512


class Undefined(BaseException):
    """The source's own handlers let it pass."""


class Trace:
    """What the probes in a source have seen during one call."""

    def __init__(self) -> None:
        self.start(sys.maxsize)

    def start(self, steps: int) -> None:
        self.steps = steps
        self.events, self.branches = set[str](), set[int]()
        self.comparisons: dict[int, list[Any]] = {}

    def value(self, value: Any) -> Any:
        self.steps -= 1
        if self.steps < 0:
            raise Undefined("too many steps")
        if type(value) is int and not -0x80000000 <= value <= 0x7FFFFFFF and value not in _LIMITS:
            self.events.add("overflow")
            if value.bit_length() > _MOST_BITS:
                raise Undefined("too many steps")
        return value

    def items(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self.value(None)
            yield item

    def size(self, count: Any) -> Any:
        """Takes an exponent, a shift or a range's bound, any of which can make one operation endless."""
        if type(count) is int and abs(count) > 10 * _STEPS:
            raise Undefined("too many steps")
        return count

    def product(self, left: Any, right: Any) -> Any:
        if type(left) in (list, str) or type(right) in (list, str):
            self.size(left), self.size(right)
            self.steps -= len(repeated := left * right) // 16
            return self.value(repeated)
        return self.value(left * right)

    def index(self, items: Any, index: Any) -> Any:
        if type(index) is int and index < 0 and not isinstance(items, Mapping):
            self.events.add("negative index")
        return index

    def branch(self, number: int, condition: Any) -> Any:
        with suppress(ValueError):  # An array has no truth value, and may still end an `or`.
            self.branches.add(2 * number + bool(condition))
        return condition

    def compare(self, number: int, left: Any, name: str, right: Any) -> Any:
        a, b = left, right
        if type(a) is str and type(b) is str and len(a) == len(b) == 1:
            a, b = ord(a), ord(b)
        if type(a) in (int, float) and type(b) in (int, float) and abs(a) < 2**63 > abs(b):
            seen = self.comparisons.setdefault(number, [number, 0, 0, 0])
            seen[1] |= 1 if a < b else 2 if a == b else 4
            if a != b and (seen[2] == seen[3] or abs(a - b) < abs(seen[2] - seen[3])):
                seen[2:] = a, b
        return _OPERATORS[name](left, right)


_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Calls:
    """Keeps the output as it is before a candidate runs."""

    def __init__(self) -> None:
        self._output, self._reports = sys.stdout, os.fdopen(os.dup(1), "w")
        self.trace = Trace()

    def result(self, value: Any, *arguments: Any) -> Any:
        """Reports a result for a test script, and gives it back. Its type says if it is one of the call's own lists."""
        places = (f"argument {place}" for place, each in enumerate(arguments) if each is value and type(each) is list)
        self._report(json.dumps({"result": plain(value), "type": next(places, "")}))
        return value

    def end(self) -> None:
        """Says that a test script got to its last line."""
        print("#Results:", file=self._reports, flush=True)

    def run(self, load: Callable[[], Callable[..., Any]], methods: Sequence[str] = ()) -> None:
        """With `methods`, what is loaded is a class."""
        inputs, function, steps = json.load(sys.stdin), load(), _STEPS
        hints = _hints(function)
        sys.setrecursionlimit(_STEPS)  # Other languages recurse deeper than Python's default.
        for values in inputs:
            self.trace.start(steps)
            try:
                arguments = list(map(_native, values, [*hints, *[None] * len(values)]))
                result = _sequence(function, methods, arguments[:-1], values[-1]) if methods else function(*arguments)
                report = {"result": plain(list(result) if isinstance(result, Iterator) else result)}
                report["arguments"] = values if methods else plain(arguments)
            except (Undefined, RecursionError, MemoryError) as error:
                report = {"undefined": str(error) if isinstance(error, Undefined) else type(error).__name__}
                steps = max(steps * 2 // 3, _STEPS // 20)  # Inputs come smallest first, so most of the rest are lost.
            except Exception as error:
                report = {"thrown": f"{type(error).__name__}: {error}"[:300]}
            trace = self.trace
            seen: dict[str, Any] = {
                "events": trace.events,
                "branches": trace.branches,
                "comparisons": trace.comparisons.values(),
            }
            self._report(json.dumps(report | {name: list(each) for name, each in seen.items() if each}))

    def _report(self, line: str) -> None:
        with suppress(ValueError):  # The candidate has closed it.
            self._output.flush()
        self._reports.write(f"{MARKER}{line}\n")
        self._reports.flush()


def _sequence(kind: Callable[..., Any], methods: Sequence[str], given: list[Any], calls: list[Any]) -> Iterator[Any]:
    instance = kind(*given)
    for number, values in calls:
        method = getattr(instance, methods[number])
        yield _Plain(plain(method(*map(_native, values, [*_hints(method), *[None] * len(values)]))))


class _Plain(NamedTuple):
    """A result that is data already. A later call must not change it."""

    value: Any


def plain(value: Any) -> Any:
    """Returns the value as data, so that none of its own methods takes part in a comparison."""
    if value is None or type(value) in (bool, float, str):
        return value
    if isinstance(value, _Plain):
        return value.value
    if isinstance(value, Enum):
        return {"enum": [value.name, list(type(value)).index(value)]}
    if type(value) is int:
        return value if value.bit_length() <= 4096 else {"integer": hex(value)}
    if isinstance(value, list | deque):
        return list(map(plain, value))
    if isinstance(value, tuple | Set):
        return {"tuple" if isinstance(value, tuple) else "set": list(map(plain, value))}
    if isinstance(value, Mapping):
        return {"map": [[plain(key), plain(item)] for key, item in value.items()]}
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, Real | Decimal):
        return plain(int(float(value)) if isinstance(value, Integral) and abs(int(value)) < 2**53 else float(value))
    if hasattr(value, "__dict__") and type(value).__module__ in ("candidate", "types") and not isinstance(value, str):
        return {"record": [[name, plain(item)] for name, item in vars(value).items()]}
    return str.__str__(value) if isinstance(value, str) else {"object": repr(value)[:300]}


def _hints(function: Callable[..., Any]) -> list[Any]:
    with suppress(Exception):
        hints = typing.get_type_hints(
            function.__init__ if isinstance(function, type) and not issubclass(function, tuple) else function
        )
        return [hints.get(name) for name in inspect.signature(function).parameters]
    return []


def _native(value: Any, hint: Any = None) -> Any:
    """Returns a value of the hinted container type. A key or a set's member must be hashable."""
    if not isinstance(value, list | dict):
        return value
    kind, inner = typing.get_origin(hint) or hint, [*typing.get_args(hint), None]
    if type(None) in inner:
        return _native(value, next(each for each in inner if each is not type(None)))
    if isinstance(value, dict):
        if "enum" in value:
            members = {each.name.replace("_", "").lower(): each for each in kind} if isinstance(kind, EnumType) else {}  # type: ignore[var-annotated]
            return members.get(value["enum"][0].replace("_", "").lower(), value["enum"][kind is int])
        if "record" in value and kind is not dict:
            items = list(
                map(_native, (item for _, item in value["record"]), [*_hints(kind), *[None] * len(value["record"])])
            )
            names = [name for name, _ in value["record"]]
            return (
                tuple(items)
                if kind is tuple
                else kind(*items)
                if kind
                else SimpleNamespace(**dict(zip(names, items, strict=True)))
            )
        value = {"map": value["record"]} if "record" in value else value
        if "map" in value:
            return {_native(key, tuple): _native(item, inner[len(inner) > 2]) for key, item in value["map"]}
        value, kind = value["set"], kind if kind in (list, frozenset) else set
    items = [_native(item, tuple if kind in (set, frozenset) else inner[0]) for item in value]
    return kind(items) if kind in (tuple, set, frozenset, deque) else items
