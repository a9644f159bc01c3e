"""A guess at why a candidate differs from its source, from the inputs on which it does."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from harness.judging.differential.agreement import Effect
from harness.judging.differential.domain import numbers_in, texts_in
from harness.judging.differential.suite import Case

KINDS = ("negative", "rounding", "exception", "empty", "overflow", "unicode")
"""The differences at the edges of a type, which `equivalence_strict` and `check` name. The plainest come first."""

_NEEDS_AN_INTEGER = re.compile(r"TypeError.*(?:not float|'float')")
_PARAMETERS = re.compile(r"positional argument|parameters do not fit")
_ROUNDS = re.compile(r"\b(?:l*round|l*rint|Round)|toFixed|%\.\d+f|:\.\d+f")
_RARE = 0.05


class Miss(NamedTuple):
    case: Case
    effect: Effect
    expected: Any
    got: Any
    fault: str | None


def kind_of(miss: Miss, code: str) -> str | None:
    """Returns one of KINDS, or None if the input is a plain one. `code` is the source's and the candidate's."""
    case = miss.case
    numbers, outcomes = list(numbers_in(case.arguments)), list(numbers_in([miss.expected, miss.got]))
    if not all(map(str.isascii, texts_in(case.arguments))):
        return "unicode"
    if case.thrown or "division by zero" in case.events:
        return "exception"
    if (
        "overflow" in case.events
        or any(abs(each) >= 2**31 - 2 for each in numbers)
        or "overflow" in (miss.fault or "").lower()
    ):
        return "overflow"
    is_near = len(outcomes) == 2 and abs(outcomes[0]) < 2**1000 > abs(outcomes[1]) and miss.effect == "result"
    if "rounding" in case.events or (
        is_near and math.isclose(*outcomes, rel_tol=1e-4, abs_tol=1e-4) and float in map(type, outcomes)
    ):
        return "rounding"
    if is_near and _ROUNDS.search(code) and abs(outcomes[0] - outcomes[1]) <= 1:
        return "rounding"
    if is_near and max(map(abs, outcomes)) >= 2**31:
        return "overflow"
    if any(each in ("", []) for each in case.arguments):
        return "empty"
    return "negative" if any(each < 0 for each in numbers) or "negative index" in case.events else None


def category_of(misses: Sequence[Miss], inputs: int, code: str) -> str:
    """Returns the first category that fits."""
    first = misses[0]
    if first.fault and _NEEDS_AN_INTEGER.search(first.fault) and "/" in code:
        return "integer division"
    if first.fault:
        return "parameters" if _PARAMETERS.search(first.fault) else "exception"
    pairs = [(each.expected, each.got) for each in misses if not each.fault]
    numbers = [pair for pair in pairs if all(type(each) in (int, float) and abs(each) < 2**1000 for each in pair)]
    numeric = len(numbers) == len(pairs)
    if first.effect == "result" and _kind(first.expected) != _kind(first.got):
        return "wrong type"
    if numeric and all(a == -b for a, b in numbers):
        return "sign"
    if numeric and "/" in code and any((a == math.floor(a)) != (b == math.floor(b)) for a, b in numbers):
        return "integer division"
    if numeric and all(max(abs(a), abs(b)) >= 2**27 for a, b in numbers):
        return "overflow"
    has_negatives = all(any(value < 0 for value in numbers_in(each.case.arguments)) for each in misses)
    if len(misses) >= 3 and re.search("[/%]", code) and has_negatives:
        return "negative operands"
    if numeric and all(abs(a - b) == 1 for a, b in numbers):
        return "rounding" if _ROUNDS.search(code) else "off by one"
    if len(misses) <= _RARE * inputs:
        return "edge case"
    return {"printed": "wrong output", "arguments": "wrong change"}.get(first.effect, "wrong result")


def _kind(value: Any) -> type:
    return float if isinstance(value, int | float) else list if isinstance(value, dict) else type(value)
