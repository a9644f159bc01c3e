"""What each source function does on its inputs. It is computed once, and does not depend on any system."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from harness.core import ExecutionOptions
from harness.judging.caching import cached
from harness.judging.differential.agreement import Effect, agree, effect_of, extreme
from harness.judging.differential.inputs import generated
from harness.judging.differential.signatures import Uncovered, signatures
from harness.judging.differential.source import SourceFunction
from harness.judging.pool import WorkerPool
from harness.languages import LANGUAGES
from harness.languages.calls import Call, calls_in
from harness.sandbox.limits import Limits

TRIED, KEPT, LEAST = 500, 150, 3
_LIMITS = Limits(seconds=30, kept_output=Limits.file_size, checked=True)
_LONGEST_EFFECT = 5000
_CHANCE = re.compile(r"\b(?:s?rand|[rR]andom|randint|randrange|shuffle|currentTimeMillis|nanoTime)\b")
_SENTINEL = re.compile(
    r"M(?:AX|IN)_VALUE|(?:INT|LONG|DBL|FLT)_M(?:AX|IN)|maxsize|INFINITY|\binf\b|numeric_limits", re.IGNORECASE
)


@dataclass(frozen=True)
class Suite:
    effect: Effect = "result"
    inputs: list[list[Any]] = field(default_factory=list)
    """Smallest first."""
    expected: list[Any] = field(default_factory=list)
    uncovered: str | None = None
    """Why there are no inputs."""


class Oracle:
    def __init__(self, language: str, options: ExecutionOptions) -> None:
        self._driver, self._pool = LANGUAGES[language].driver, WorkerPool(language, options, _LIMITS)

    def suites(self, sources: Sequence[SourceFunction]) -> list[Suite]:
        return self._pool.map(self._cached, sources, f"Running the {self._pool.language} sources")

    def _cached(self, source: SourceFunction) -> Suite:
        def compute() -> dict[str, Any]:
            try:
                return vars(self._suite(source))
            except Uncovered as reason:
                return {"uncovered": str(reason)}

        return Suite(**cached(self._pool, "suites", source.identity, compute))

    def _suite(self, source: SourceFunction) -> Suite:
        if _CHANCE.search(source.code):
            raise Uncovered("it depends on chance")
        reasons = []
        for parameters, given in signatures(source):
            try:
                return self._observed(source, generated(parameters, given, source.code, TRIED), len(given))
            except Uncovered as reason:
                reasons.append(reason)
        raise reasons[0]

    def _observed(self, source: SourceFunction, inputs: list[list[Any]], given: int) -> Suite:
        code, call_on_inputs = source.code, partial(self._calls, prelude=source.prelude, inputs=inputs)
        first, *others = call_on_inputs(code)
        if not first:
            raise Uncovered("it does not compile on its own")
        others += [calls for variant in self._driver.variants(code) for calls in call_on_inputs(variant)[:1] if calls]
        finished = {row: call for row, call in enumerate(first) if not call.fault}
        if 2 * len(plain := {row: call for row, call in finished.items() if not call.wrapped}) > len(finished):
            finished = plain  # Otherwise the source relies on it, and so must a translation.
        effect = _effect(finished)
        defined = {
            row: value
            for row, call in finished.items()
            if _is_portable(value := effect_of(call, effect), bool(_SENTINEL.search(code)))
            and all(
                row < len(own) and not own[row].fault and agree(value, effect_of(own[row], effect), effect)
                for own in others
            )
        }
        if len(defined) < LEAST or _is_constant(defined, inputs, effect):
            if any((call.fault or "").startswith("NameError") for call in first):
                raise Uncovered("it needs a name that it does not define")
            raise Uncovered(
                "it is well-defined on too few inputs" if len(defined) < LEAST else "it does the same on every input"
            )
        rows = sorted(_varied(defined, given), key=lambda row: (_size(inputs[row]), row))
        return Suite(effect, [inputs[row] for row in rows], [defined[row] for row in rows])

    def _calls(self, code: str, prelude: str, inputs: Sequence[Sequence[Any]]) -> list[list[Call]]:
        """Returns a list of calls for each time that the driver repeats an input."""
        times = self._driver.REPEATS
        program = self._driver.program(code, (), [row for row in inputs for _ in range(times)], True, prelude)
        calls = calls_in(self._pool.build(program).run().result.stdout)
        return [calls[turn::times] for turn in range(times)]


def _effect(calls: dict[int, Call]) -> Effect:
    """Chooses what to compare: the result if it varies, or else what is printed, or else the arguments."""
    results = {json.dumps(call.result) for call in calls.values()} - {"null"}
    if len(results) > 1:
        return "result"
    if any(call.printed.strip() for call in calls.values()):
        return "printed"
    return "result" if results else "arguments"


def _is_constant(defined: dict[int, Any], inputs: Sequence[Sequence[Any]], effect: Effect) -> bool:
    """Whether a function that does nothing, or always the same, would pass."""
    if effect == "arguments":
        return all(agree(value, inputs[row], effect) for row, value in defined.items())
    return all(agree(value, next(iter(defined.values())), effect) for value in defined.values())


def _is_portable(value: Any, has_sentinel: bool, outermost: bool = True) -> bool:
    """Whether another language can give it: it is not missing, invalid, or derived from a type's largest number."""
    if isinstance(value, dict) or (outermost and len(json.dumps(value)) > _LONGEST_EFFECT):
        return isinstance(value, dict) and "prefix" not in value
    if isinstance(value, list):
        return all(_is_portable(each, has_sentinel, False) for each in value)
    if isinstance(value, str):
        return not re.search(r"\b(?:nan|NaN|inf|Infinity)\b" + (r"|\d{10}" if has_sentinel else ""), value)
    if value is None or value != value:
        return False
    return (bool(extreme(value)) or abs(value) < 2**30) if has_sentinel else not math.isinf(value)


def _varied(defined: dict[int, Any], given: int) -> list[int]:
    """Returns the given inputs, and then those of each distinct effect in turn, so that a rare one is kept."""
    groups = defaultdict(list)
    for row, value in defined.items():
        if row >= given:
            groups[json.dumps(value)].append(row)
    turns = (row for row in chain(*zip_longest(*groups.values())) if row is not None)
    return [row for row in defined if row < given] + list(turns)[:KEPT]


def _size(value: Any) -> float:
    if isinstance(value, list):
        return sum(3 + _size(each) for each in value)
    return 3 * len(value) if isinstance(value, str) else math.log2(1 + abs(value))
