"""Runs candidates on a suite's inputs, and says how each differs from the source."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from harness.core import ExecutionOptions
from harness.judging.caching import cached
from harness.judging.differential.agreement import PLAIN, STRICT, Effect, difference
from harness.judging.differential.arguments import ArgumentMapping
from harness.judging.differential.categories import KINDS, Miss, category_of, kind_of
from harness.judging.differential.source import SourceFunction
from harness.judging.differential.suite import Case, Suite
from harness.judging.pool import BuiltProgram, WorkerPool
from harness.judging.verdict import shown, unfinished
from harness.languages import LANGUAGES, trees
from harness.languages.calls import Call, calls_in
from harness.languages.classes import driver_program
from harness.languages.entry import Entry
from harness.languages.errors import messages
from harness.languages.tracing import reached
from harness.sandbox.limits import Limits

_LIMITS = Limits(seconds=4, reference_factor=3)
_SHOWN_CHARACTERS = 500


class Candidate(NamedTuple):
    source: SourceFunction
    suite: Suite
    code: str
    entry: Entry | None = None
    """Which of its functions or classes to call, if that is known."""
    prelude: str | None = None
    """What it needs, if that is not what the source's benchmark gives."""


@dataclass(frozen=True)
class Finding:
    passed: bool
    inputs: int
    agreed: int = 0
    category: str | None = None
    counterexample: dict[str, str] | None = None
    """The smallest `input` on which it differs, what was `expected`, what it `got`, and `of` which effect."""
    coverage: float | None = None
    """The source's branch coverage on its inputs."""
    kinds: list[str] = field(default_factory=list)
    """In a strict comparison, each edge of the types at which it differs."""

    @property
    def feedback(self) -> str:
        if not (example := self.counterexample):
            return f"It agrees with the source on {self.inputs} inputs."
        if self.category == "does not compile":
            return f"It does not compile: {example['got']}"
        effect = {"printed": "what it prints", "arguments": "its arguments afterwards"}.get(example["of"], "its result")
        lines = (f"{name:<10}{example[name]}" for name in ("input", "expected", "got"))
        return "\n".join([f"It differs from the source in {effect}.", *lines])


class Checker:
    """`ignored` are kinds of difference that a strict comparison accepts."""

    def __init__(self, language: str, options: ExecutionOptions, ignored: Collection[str] = ()) -> None:
        self._language, self._ignored = LANGUAGES[language], sorted(ignored)
        self.pool = WorkerPool(language, options, _LIMITS)

    def check(self, candidates: Sequence[Candidate], strict: bool = False) -> list[Finding]:
        def checked(candidate: Candidate) -> Finding:
            source = candidate.source
            key = [
                source.identity,
                source.entry_names,
                source.preludes,
                candidate.suite.cases,
                *candidate[2:],
                strict,
                self._ignored,
            ]
            return Finding(**cached(self.pool, "findings", key, lambda: vars(self._finding(candidate, strict))))

        return self.pool.map(checked, candidates, f"Comparing {self._language.name} with the sources")

    def _finding(self, candidate: Candidate, strict: bool) -> Finding:
        """An untyped function does not say whether it wants characters as a list or a string, so either will do."""
        source, suite, code, entry, own_prelude = candidate
        code, prelude = self._with_constants(code, source) if own_prelude is None else (code, own_prelude)
        callees, entry = self._language.syntax.callees(code), entry or Entry(source.entry_names, suite.types)
        callee = None if entry.owner else entry.among(callees)
        mapping = ArgumentMapping(suite, callee)
        entry = entry._replace(types=mapping.types, index=callees.index(callee) if callee else None)
        program = self.pool.build(driver_program(self._language.name, code, entry, prelude))
        seconds = self.pool.limits.seconds_beside(suite.seconds)
        cases = [case for case in suite.cases if mapping.can_take(case)]
        if len({repr(case[1:4]) for case in cases}) < 1 + (own_prelude is None):  # Too little is left to show anything.
            cases = suite.cases
        inputs = list(map(mapping.arguments, cases))
        texts_run = (source.functions_run(), reached(callee, callees) if callee else callees)
        run, own_run = ("\n".join(trees.text(each.node) for each in own) for own in texts_run)
        attempt = _Attempt(candidate._replace(code=own_run), run, cases, mapping, strict, self._ignored)
        finding = attempt.finding(self._calls(program, inputs, seconds))
        if (
            not finding.passed
            and not self._language.typed
            and (texts := [list(map(_joined, row)) for row in inputs]) != inputs
        ):
            return max(finding, attempt.finding(self._calls(program, texts, seconds)), key=lambda each: each.agreed)
        return finding

    def _with_constants(self, code: str, source: SourceFunction) -> tuple[str, str]:
        """Returns the code and its prelude. Where it had to guess a constant's value, it gets the source's."""
        prelude = source.preludes.get(self._language.name, "")
        for name, value in source.constants.items():
            if isinstance(value, int) and name not in source.other_constants():
                code = re.sub(
                    rf"((?:\b{name}(?: ?: ?\w+)? *= *|#define {name} +))[2-9]\b(?= *(?:[;,\n]|$))",
                    rf"\g<1>{value}",
                    code,
                )
            prelude += self._language.driver.constant(name, value) if re.search(rf"\b{name}\b", code) else ""
        return code, prelude

    def _calls(self, program: BuiltProgram, inputs: Sequence[list[Any]], seconds: float) -> list[Call]:
        """If the program stops early, the last call says why."""
        execution = program.run(self._language.driver.encode(inputs), seconds)
        calls = calls_in(execution.result.stdout)[: len(inputs)] if execution.compiled else []
        if len(calls) == len(inputs):
            return calls
        stopped = unfinished(self._language.name, execution)
        cause = next(iter(messages(stopped.diagnostic, stopped.phase or "runtime")), stopped.diagnostic)
        is_malformed = not execution.compiled or cause.startswith(("SyntaxError", "IndentationError", "TabError"))
        category = "timeout" if stopped.outcome == "timeout" else "does not compile" if is_malformed else "stopped"
        return [*calls, Call("", undefined=cause, type=category)]


class _Attempt(NamedTuple):
    candidate: Candidate
    """Its code, like the source's, is only the functions that a call reaches."""
    source_code: str
    cases: Sequence[Case]
    mapping: ArgumentMapping
    strict: bool
    ignored: Collection[str]

    def finding(self, calls: Sequence[Call]) -> Finding:
        suite, total = self.candidate.suite, len(self.cases)
        mixed = {isinstance(case.result, str) for case in self.cases if not case.thrown} == {True, False}
        rules = (STRICT if self.strict else PLAIN)._replace(has_result=suite.has_result, mixed=mixed)
        misses = []
        for case, call in zip(self.cases, calls, strict=False):
            call = call._replace(arguments=self.mapping.as_the_sources(case, call.arguments))
            if effect := difference(case, call, rules):
                misses.append(_miss(case, call, effect))
        code = f"{self.source_code}\n{self.candidate.code}"
        kinds = [kind_of(miss, code) if self.strict else None for miss in misses]
        has_stopped = bool(calls[-1].undefined) and calls[-1].type in ("timeout", "does not compile", "stopped")
        if has_stopped and calls[-1].type != "timeout":
            kinds[-1] = None
        counted = [(miss, kind) for miss, kind in zip(misses, kinds, strict=True) if kind not in self.ignored]
        if not counted:
            return Finding(True, len(calls), len(calls) - len(misses), coverage=suite.coverage)
        first, kind = min(counted, key=lambda pair: KINDS.index(pair[1]) if pair[1] else -1)
        if has_stopped and first is misses[-1] and calls[-1].type != "stopped":
            kind = calls[-1].type
        category = kind or category_of([miss for miss, own in counted if not own], total, self.candidate.code)
        named = [each for each in KINDS if any(each == own for _, own in counted)]
        return Finding(
            False,
            total,
            len(calls) - len(misses),
            category,
            _counterexample(first, self.candidate.source),
            suite.coverage,
            named,
        )


def _miss(case: Case, call: Call, effect: Effect) -> Miss:
    if effect == "printed":
        return Miss(case, effect, case.printed, call.printed, None)
    if effect == "arguments":
        return Miss(case, effect, case.changed or case.arguments, call.arguments, None)
    return Miss(case, effect, case.result if case.result is not None else case.printed or None, call.result, call.fault)


def _counterexample(miss: Miss, source: SourceFunction) -> dict[str, str]:
    return {
        "input": source.shown_input(miss.case.arguments),
        "expected": f"throws {miss.case.thrown[:_SHOWN_CHARACTERS]}" if miss.case.thrown else shown(miss.expected),
        "got": miss.fault[:_SHOWN_CHARACTERS] if miss.fault else shown(miss.got),
        "of": "result" if miss.effect == "exception" else miss.effect,
    }


def _joined(value: Any) -> Any:
    if not isinstance(value, list) or not value:
        return value
    is_text = all(isinstance(each, str) and len(each) == 1 for each in value)
    return "".join(value) if is_text else list(map(_joined, value))
