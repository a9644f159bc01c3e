"""When two languages' results, arguments and printed texts are the same."""

import math
from typing import Any, Literal, NamedTuple

from harness.judging.differential.suite import Case
from harness.judging.printed import same_output
from harness.languages.calls import Call
from harness.languages.entry import plain_name

Effect = Literal["result", "printed", "arguments", "exception"]

_LARGEST = (2**31 - 1, 2**63 - 1)
_LARGEST_FLOAT = 3.4e38
_DEEPEST = 60


class Rules(NamedTuple):
    tolerance: float = 1e-4
    """Of a float, relative or absolute."""
    exact_extremes: bool = False
    """Whether a type's largest number differs from another's, and from infinity."""
    by_line: bool = False
    """Whether printed words must also be on the same lines."""
    has_result: bool = True
    mixed: bool = False
    """Whether the source gives both texts and numbers, so that a typed translation may give a number as text."""

    def same(self, expected: Any, got: Any, depth: int = 0) -> bool:
        """`got` may be any JSON value: a candidate can write its own report."""
        if expected == got or [expected, got] in ([0, "\0"], ["\0", 0]):  # `return 0` in a function of characters.
            return True
        if depth > _DEEPEST:
            return False
        if isinstance(expected, int | float) and isinstance(got, int | float):
            return self._same_number(expected, got)
        (kind, first), (other, second) = _members(expected), _members(got)
        if "enum" in (kind, other):
            return not _labels(expected).isdisjoint(_labels(got, kind != other))
        if "record" in (kind, other) and first is not None and second is not None:
            first, second = _fields(kind, first, other, second)
            kind = other = "list"
        if first is None or second is None or kind == other == "text":
            return self.mixed and not depth and isinstance(got, str) and str(expected).lower() == got.lower()
        if other == "pointer":
            second = second[: len(first)]
        if {kind, other} & {"set", "map"}:
            first, second = sorted(first, key=_order), sorted(second, key=_order)
        if "map" in (kind, other):  # JavaScript's objects make every key a text.
            first, second = (
                [[_key(each[0]), *each[1:]] if isinstance(each, list) and each else each for each in side]
                for side in (first, second)
            )
            first, second = sorted(first, key=_order), sorted(second, key=_order)
        return len(first) == len(second) and all(self.same(a, b, depth + 1) for a, b in zip(first, second, strict=True))

    def _same_number(self, expected: float, got: float) -> bool:
        if expected != expected or got != got:
            return expected != expected and got != got
        are_floats = all(isinstance(each, float) and math.isfinite(each) for each in (expected, got))
        if not self.exact_extremes and extreme(expected) and extreme(expected) == extreme(got) and not are_floats:
            return True
        # An integer must be met exactly, or a large one would hide a wrong division.
        is_close = (
            abs(got) < 2**1000
            and abs(expected) < 2**1000
            and math.isclose(expected, got, rel_tol=self.tolerance, abs_tol=self.tolerance)
        )
        return isinstance(expected, float) and is_close


PLAIN, STRICT = Rules(), Rules(1e-9, exact_extremes=True, by_line=True)


def difference(case: Case, call: Call, rules: Rules) -> Effect | None:
    """Returns the first effect in which a call differs from the source's."""
    if case.thrown or call.fault:
        return None if case.thrown and call.thrown else "exception"
    if rules.has_result and not rules.same(case.result, call.result):
        return "result"
    if case.printed != call.printed and not same_output(case.printed, call.printed, rules.tolerance, rules.by_line):
        return "printed"
    expected, got = case.changed or case.arguments, call.arguments
    if expected == got:
        return None
    if not isinstance(got, list) or len(got) != len(expected):
        return "arguments"
    # Most languages cannot change a text, so beside another effect, that is not asked of a translation.
    excuses_text = case.result is not None or bool(case.printed)
    pairs = ((a, b) for a, b in zip(expected, got, strict=True) if not (excuses_text and isinstance(b, str)))
    return None if all(rules.same(a, b) for a, b in pairs if isinstance(a, list | dict | str)) else "arguments"


def extreme(value: Any) -> int:
    """1 for a type's largest number or infinity, -1 for the smallest, and otherwise 0."""
    if not isinstance(value, int | float) or value != value:
        return 0
    size = abs(value)
    is_largest = size in _LARGEST or (value < 0 and size - 1 in _LARGEST)
    is_huge = isinstance(value, float) and (size >= _LARGEST_FLOAT or size == 2**63)
    return (1 if value > 0 else -1) if is_largest or is_huge else 0


def _members(value: Any) -> tuple[str, list[Any] | None]:
    """Returns the kind of a container, and what it holds. A tuple is a list, and a text is its characters."""
    if isinstance(value, list | str):
        return "list" if isinstance(value, list) else "text", list(value)
    if isinstance(value, dict) and len(value) == 1:
        ((kind, members),) = value.items()
        return kind, members if isinstance(members, list) else None
    return "", None


def _labels(value: Any, with_place: bool = True) -> set[str]:
    """Returns what an enum's member may be in a language without enums: its name, or its place."""
    _, members = _members(value)
    own = members[: 1 + with_place] if isinstance(value, dict) and members else [value]
    return {plain_name(str(each)) for each in own}


def _fields(kind: str, first: list[Any], other: str, second: list[Any]) -> tuple[list[Any], list[Any]]:
    """Returns the values of a record and of what stands for it, by name if they have the same names."""
    sides: list[dict[Any, Any]] = [
        {plain_name(str(each[0])): each[1] for each in own}
        if name in ("record", "map") and all(isinstance(each, list) and len(each) == 2 for each in own)
        else dict(enumerate(own))
        for name, own in ((kind, first), (other, second))
    ]
    order = sides[0] if sides[0].keys() == sides[1].keys() else sides[1]
    return list(sides[0].values()), [sides[1][key] for key in order]


def _key(key: Any) -> Any:
    return str(key) if type(key) is int else key


def _order(value: Any) -> str:
    """Sorts alike the values that are the same in two languages."""
    if isinstance(value, dict) and isinstance(value.get("tuple"), list):
        value = value["tuple"]
    if isinstance(value, list):
        return f"[{','.join(map(_order, value))}]"
    return (
        f"{value:.6g}"
        if isinstance(value, float) and not value.is_integer()
        else str(int(value) if isinstance(value, bool | float) else value)
    )
