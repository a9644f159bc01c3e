"""A guess at why a candidate differs from its source, from the inputs on which it does."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness.judging.differential.agreement import Effect

_NEEDS_AN_INTEGER = re.compile(r"TypeError.*(?:not float|'float')")
_PARAMETERS = re.compile(r"positional argument|parameters do not fit")
_RARE = 0.05


class Miss(NamedTuple):
    arguments: Sequence[Any]
    expected: Any
    got: Any
    fault: str | None


def category_of(misses: Sequence[Miss], inputs: int, effect: Effect, code: str) -> str:
    """Returns the first category that fits."""
    first = misses[0]
    if first.fault:
        return (
            "integer division"
            if _NEEDS_AN_INTEGER.search(first.fault) and "/" in code
            else "parameters"
            if _PARAMETERS.search(first.fault)
            else "exception"
        )
    pairs = [(each.expected, each.got) for each in misses if not each.fault]
    numbers = [pair for pair in pairs if all(type(each) in (int, float) and abs(each) < 2**1000 for each in pair)]
    numeric = len(numbers) == len(pairs)
    if effect == "result" and _kind(first.expected) != _kind(first.got):
        return "wrong type"
    if numeric and all(a == -b for a, b in numbers):
        return "sign"
    if numeric and "/" in code and any((a == math.floor(a)) != (b == math.floor(b)) for a, b in numbers):
        return "integer division"
    if numeric and all(max(abs(a), abs(b)) >= 2**27 for a, b in numbers):
        return "overflow"
    if (
        len(misses) >= 3
        and re.search("[/%]", code)
        and all(any(value < 0 for value in _numbers(each.arguments)) for each in misses)
    ):
        return "negative operands"
    if numeric and all(abs(a - b) == 1 for a, b in numbers):
        return "off by one"
    if len(misses) <= _RARE * inputs:
        return "edge case"
    return {"result": "wrong result", "printed": "wrong output", "arguments": "wrong change"}[effect]


def _kind(value: Any) -> type:
    return float if isinstance(value, int | float) else type(value)


def _numbers(value: Any) -> Iterator[float]:
    if isinstance(value, list):
        yield from (number for each in value for number in _numbers(each))
    elif isinstance(value, int | float):
        yield value
