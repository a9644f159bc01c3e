"""The comparisons that TransCoder's scripts make, on plain data."""

import ctypes
from collections.abc import Callable
from typing import Any

from harness.languages.calls import Call

# Java and C++ compare two numbers in the first of these types that either has. Other integers compare as they are.
_PROMOTIONS: dict[str, Any] = {
    "float64": ctypes.c_double,
    "float32": ctypes.c_float,
    "uint64": ctypes.c_uint64,
    "int64": ctypes.c_int64,
    "uint32": ctypes.c_uint32,
}


def comparison_in(script: str) -> Callable[[Call, Call], bool]:
    """Returns the script's test of whether a candidate's call, the second, is as good as the reference's."""
    tail = script.partition("TOFILL")[2]
    return _has_the_same_size if "0.0000001" in tail else _equals if ").equals(f_gold" in tail else _is_equal


def _is_equal(expected: Call, got: Call) -> bool:
    if expected.type.startswith("argument") and got.type == expected.type:
        return True  # A script gives both functions the same list, and then compares it with itself.
    first, second = _number(expected), _number(got)
    promotion = next((each for name, each in _PROMOTIONS.items() if name in (expected.type, got.type)), None)
    if promotion and first is not None and second is not None:
        try:
            return promotion(first).value == promotion(second).value
        except TypeError:  # The report was no driver's.
            return False
    if "char" in (expected.type, got.type) and first is not None and second is not None:
        return first == second
    return _in_order(expected.result) == _in_order(got.result)


def _equals(expected: Call, got: Call) -> bool:
    """Java's `equals` wants the same class."""
    return (expected.type, expected.result) == (got.type, got.result)


def _has_the_same_size(expected: Call, got: Call) -> bool:
    """The scripts' test of two floats, which cannot see a sign."""
    first, second = _number(expected), _number(got)
    return first is not None and second is not None and abs(1 - (1e-7 + abs(first)) / (abs(second) + 1e-7)) < 0.001


def _number(call: Call) -> float | None:
    if call.type == "char" and isinstance(call.result, str) and len(call.result) == 1:
        return ord(call.result)
    return call.result if isinstance(call.result, int | float) and not abs(call.result) > 1e308 else None


def _in_order(value: Any) -> Any:
    """Returns a set or a map with its members sorted."""
    if isinstance(value, dict) and isinstance(members := value.get("set", value.get("map")), list):
        return sorted(value), sorted(members, key=repr)
    return value
