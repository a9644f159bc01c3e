"""When two languages' results, arguments or printed texts are the same."""

import math
import re
from typing import Any, Literal

from harness.languages.calls import Call

Effect = Literal["result", "printed", "arguments"]

TOLERANCE = 1e-4
_LARGEST = (2**31 - 1, 2**63 - 1)
_LARGEST_FLOAT = 3.4e38
_PRINTED = re.compile(r"(\d+\.\d+(?:e[-+]?\d+)?|\d+e[-+]\d+)|(\d{1,300})|\S")


def effect_of(call: Call, effect: Effect) -> Any:
    return getattr(call, effect)


def agree(expected: Any, got: Any, effect: Effect, mixed: bool = False) -> bool:
    """Whether two values agree. With `mixed`, the source gives texts and numbers, so a number may come as text."""
    if effect == "printed":
        return expected == got or _same(_printed(expected), _printed(got))
    return _same(expected, got) or (mixed and isinstance(got, str) and str(expected).lower() == got.lower())


def extreme(value: Any) -> int:
    """1 for a type's largest number or infinity, -1 for the smallest, and otherwise 0."""
    if isinstance(value, int | float) and value == value:
        size = abs(value)
        if (
            size in _LARGEST
            or (value < 0 and size - 1 in _LARGEST)
            or (isinstance(value, float) and (size >= _LARGEST_FLOAT or size == 2**63))
        ):
            return 1 if value > 0 else -1
    return 0


def _same(expected: Any, got: Any) -> bool:
    if expected == got:
        return True
    if isinstance(expected, int | float) and isinstance(got, int | float):
        if (
            extreme(expected)
            and extreme(expected) == extreme(got)
            and not all(isinstance(each, float) and math.isfinite(each) for each in (expected, got))
        ):
            return True
        # An integer must be met exactly, or a large one would hide a wrong division.
        return (
            isinstance(expected, float)
            and abs(got) < 2**1000
            and math.isclose(expected, got, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        )
    if isinstance(got, dict) and "prefix" in got:
        return isinstance(expected, list) and _same(expected[: len(got["prefix"])], got["prefix"][: len(expected)])
    if isinstance(expected, dict) or isinstance(got, dict):
        first, second = _members(expected), _members(got)
        return first is not None and first == second
    if isinstance(expected, list | str) and isinstance(got, list | str) and list in (type(expected), type(got)):
        return len(expected) == len(got) and all(map(_same, expected, got))
    return False


def _members(value: Any) -> list[str] | None:
    """Returns the members of a set or a map, sorted. JSON has made a map's keys text."""
    if isinstance(value, dict):
        value = value["unordered"] if "unordered" in value else list(map(list, value.items()))
    return sorted(repr(each).replace("'", "") for each in value) if isinstance(value, list) else None


def _printed(text: str) -> list[Any]:
    """Numbers as numbers, and the other characters without spaces or case."""
    return [
        float(match[1]) if match[1] else int(match[2]) if match[2] else match[0]
        for match in _PRINTED.finditer(text.lower())
    ]
