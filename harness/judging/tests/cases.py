"""Typed cases that belong to no language: arguments, and the result that they must give."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from harness.core import Tests
from harness.judging.differential.agreement import Rules
from harness.judging.differential.signatures import signatures
from harness.judging.differential.source import SourceFunction
from harness.judging.differential.suite import Uncovered
from harness.judging.verdict import Verdict, failure, thrown, unfinished
from harness.languages import LANGUAGES
from harness.languages.calls import calls_in
from harness.languages.entry import Entry
from harness.languages.forms import as_plain
from harness.languages.types import ANY, Type

if TYPE_CHECKING:
    from harness.judging.pool import WorkerPool

TOLERANCE = 1e-6


class TypedCase(NamedTuple):
    arguments: list[Any]
    result: Any
    function: str = ""
    """Which function it calls, where a problem has several."""


@dataclass(frozen=True)
class CaseTests(Tests):
    """The candidate's process gets the arguments, and never the results."""

    cases: Sequence[TypedCase]
    source: SourceFunction
    keeps_arguments: bool = False
    """Whether a call must also leave its arguments as they were."""
    signature: str = "cases"

    @property
    def content(self) -> str:
        return json.dumps([self.cases, self.keeps_arguments])

    def run(self, code: str, pool: "WorkerPool") -> Verdict:
        from harness.judging.caching import cached

        code, prelude = as_plain(pool.language, code), self.source.preludes.get(pool.language, "")
        key = [self.content, code, prelude, self.source.entry_names]
        return Verdict(**cached(pool, "verdicts", key, lambda: asdict(self._verdict(code, prelude, pool))))

    def _verdict(self, code: str, prelude: str, pool: "WorkerPool") -> Verdict:
        driver, rules = LANGUAGES[pool.language].driver, Rules(TOLERANCE, exact_extremes=True)
        passed, total = 0, len(self.cases)
        first: Verdict | tuple[list[Any], Any, Any] | None = None
        for function, own in groupby(self.cases, lambda case: case.function):
            cases = list(own)
            entry = Entry([function] if function else self.source.entry_names, self._types(len(cases[0].arguments)))
            inputs = [case.arguments for case in cases]
            execution = pool.build(driver.program(code, entry, prelude)).run(driver.encode(inputs))
            calls = calls_in(execution.result.stdout) if execution.compiled else []
            for case, call in zip(cases, calls, strict=False):
                if call.fault:
                    first = first or thrown(pool.language, call.fault, case.arguments)
                elif not rules.same(case.result, call.result):
                    first = first or (case.arguments, case.result, call.result)
                elif self.keeps_arguments and not rules.same(case.arguments, call.arguments):
                    first = first or (case.arguments, "the arguments, unchanged", call.arguments)
                else:
                    passed += 1
            if len(calls) != len(cases):
                return replace(unfinished(pool.language, execution), share=passed / total)
        if isinstance(first, Verdict):
            return replace(first, share=passed / total)
        return (
            failure(passed, total, *first)
            if first
            else Verdict("success", diagnostic=f"{total} of {total} inputs passed.", share=1)
        )

    def _types(self, count: int) -> list[Type]:
        """Returns the source's parameter types. A template or an overload in the candidate is chosen by them."""
        with suppress(Uncovered):
            if len(types := [each.type for each in next(signatures(self.source)).parameters]) == count:
                return types
        return [ANY] * count

    def is_passed_by_a_constant(self, pool: "WorkerPool") -> bool:
        return all(Rules(TOLERANCE).same(case.result, self.cases[0].result) for case in self.cases)
