"""Runs candidates on a suite's inputs, and says how each differs from the source."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from harness.core import ExecutionOptions
from harness.judging.caching import cached
from harness.judging.differential.agreement import agree, effect_of
from harness.judging.differential.categories import Miss, category_of
from harness.judging.differential.oracle import Suite
from harness.judging.pool import WorkerPool
from harness.judging.verdict import unfinished
from harness.languages import LANGUAGES
from harness.languages.calls import calls_in
from harness.languages.errors import messages
from harness.sandbox.limits import Limits

_LIMITS = Limits(seconds=4, kept_output=Limits.file_size)
_SHOWN_CHARACTERS = 500


class Candidate(NamedTuple):
    suite: Suite
    code: str
    names: Collection[str] = ()


@dataclass(frozen=True)
class Finding:
    passed: bool
    inputs: int
    agreed: int = 0
    category: str | None = None
    counterexample: dict[str, str] | None = None
    """The smallest `input` on which it differs, what was `expected` and what it `got`."""


class Checker:
    def __init__(self, language: str, options: ExecutionOptions) -> None:
        self._language, self._pool = LANGUAGES[language], WorkerPool(language, options, _LIMITS)

    def check(self, candidates: Sequence[Candidate]) -> list[Finding]:
        def checked(candidate: Candidate) -> Finding:
            key = [vars(candidate.suite), candidate.code, list(candidate.names)]
            return Finding(**cached(self._pool, "findings", key, lambda: vars(self._finding(candidate))))

        return self._pool.map(checked, candidates, f"Comparing {self._language.name} with the sources")

    def _finding(self, candidate: Candidate) -> Finding:
        """An untyped function does not say whether it wants characters as a list or a string, so either will do."""
        inputs = candidate.suite.inputs
        finding = self._attempt(candidate, inputs)
        if (
            not finding.passed
            and not self._language.typed
            and (texts := [list(map(_joined, row)) for row in inputs]) != inputs
        ):
            return max(finding, self._attempt(candidate, texts), key=lambda each: each.agreed)
        return finding

    def _attempt(self, candidate: Candidate, inputs: Sequence[Sequence[Any]]) -> Finding:
        suite, effect = candidate.suite, candidate.suite.effect
        execution = self._pool.build(
            self._language.driver.program(candidate.code, candidate.names, inputs, False)
        ).run()
        calls, kinds = calls_in(execution.result.stdout), {isinstance(each, str) for each in suite.expected}
        misses = [
            Miss(row, expected, effect_of(call, effect), call.fault)
            for row, expected, call in zip(suite.inputs, suite.expected, calls, strict=False)
            if call.fault or not agree(expected, effect_of(call, effect), effect, mixed=len(kinds) > 1)
        ]
        done, total = min(len(calls), len(inputs)), len(inputs)
        agreed, category = done - len(misses), None
        if done < total:
            stopped = unfinished(self._language.name, execution)
            cause = next(iter(messages(stopped.diagnostic, stopped.phase or "runtime")), stopped.diagnostic)
            if not misses and stopped.outcome == "timeout":
                category = "timeout"
            elif not execution.compiled or cause.startswith(("SyntaxError", "IndentationError", "TabError")):
                category = "does not compile"
            misses.append(Miss(suite.inputs[done], suite.expected[done], None, cause))
        if not misses:
            return Finding(True, total, agreed)
        first = misses[0]
        example = {
            "input": ", ".join(map(_shown, first.arguments)),
            "expected": _shown(first.expected),
            "got": first.fault[:_SHOWN_CHARACTERS] if first.fault else _shown(first.got),
            "of": effect,
        }
        return Finding(False, total, agreed, category or category_of(misses, total, effect, candidate.code), example)


def _joined(value: Any) -> Any:
    if not isinstance(value, list) or not value:
        return value
    return (
        "".join(value) if all(isinstance(each, str) and len(each) == 1 for each in value) else list(map(_joined, value))
    )


def _shown(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"
