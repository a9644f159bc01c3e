"""Test scripts, as TransCoder's are: a reference `f_gold`, a place for `f_filled`, and a comparison on each input.

A script is run once with its reference, which records what each input gives. A candidate runs in the same script with
a stub in the reference's place, so it meets the same types and errors, and only reports. The harness compares.
"""

import inspect
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from harness.judging.differential.source import SourceFunction
from harness.judging.tests.script_comparison import comparison_in
from harness.judging.verdict import Verdict, broken_test, failure, unfinished
from harness.languages.calls import Call, calls_in
from harness.languages.forms import as_plain, as_tokens
from harness.support.files import source_digest

if TYPE_CHECKING:
    from harness.judging.pool import Execution, WorkerPool

CALL = r"f_filled\(((?:[^()]|\([^()]*\))*)\)"
STUB = "reference_stub"
_MARKER = re.compile(r"(?:#|//)TOFILL")


class ScriptRules(Protocol):
    """A module that knows a benchmark's scripts in one language."""

    def program(self, script: str, code: str, names: Sequence[str]) -> str:
        """Returns the script with the candidate, and without the reference. `names` are the entry's likely ones."""

    def retry_program(self, script: str, code: str, names: Sequence[str]) -> str | None:
        """Returns the same with arguments converted to the candidate's types, if that makes a difference."""

    def reference_programs(self, script: str) -> list[str]:
        """Returns the script with its own reference as the candidate, and any other that a candidate may match."""

    def inputs(self, tail: str) -> list[list[Any]]:
        """Returns each call's arguments, from the text after the marker. It may raise if they are no literals."""

    def prelude(self, code: str) -> str:
        """Returns what the file of one of the benchmark's own functions must have defined for it."""

    def repaired(self, code: str) -> str:
        """Returns one of those functions without the faults that it got when it was cut out of its file."""

    def constant_function(self, signature: str, value: Any) -> str | None:
        """Returns a function that only returns this value, if that can be written."""


@dataclass
class ScriptTests:
    content: str
    rules: ScriptRules
    source: SourceFunction
    reference: str
    """The benchmark's own translation. As in the papers, a copy of it passes without being run."""
    signature: str = "transcoder"
    _recording: dict[str, Any] | None = None

    def prepare(self, pool: "WorkerPool") -> None:
        from harness.judging.caching import cached

        key = [self._rules_digest, self.content]
        self._recording = self._recording or cached(pool, "recordings", key, lambda: self._recorded(pool))

    def judge(self, code: str, pool: "WorkerPool") -> Verdict:
        if as_tokens(pool.language, code) == as_tokens(pool.language, self.reference):
            return Verdict("success", identical=True, diagnostic="A copy of the reference; not run.", share=1)
        return self.run(code, pool)

    def run(self, code: str, pool: "WorkerPool") -> Verdict:
        from harness.judging.caching import cached

        if self.fault:
            return broken_test(self.fault)
        code, names = as_plain(pool.language, code), self.source.entry_names
        key = [self._rules_digest, self.content, code, names]
        return Verdict(**cached(pool, "verdicts", key, lambda: asdict(self._with_retry(code, names, pool))))

    def is_passed_by_a_constant(self, pool: "WorkerPool") -> bool:
        head, _ = halves(self.content.replace("f_gold", "gold"))
        signature = re.search(r"^.*\bgold ?\([^:{]*[:{]", head, re.MULTILINE)
        if not signature or not (calls := self._expected[0]):
            return False
        code = self.rules.constant_function(signature[0], None if is_void(self.content) else calls[0].result)
        return bool(code and self.run(code, pool).outcome == "success")

    @property
    def fault(self) -> Verdict | None:
        """How the script fails with its own reference, if it does."""
        assert self._recording
        return Verdict(**self._recording["fault"]) if self._recording["fault"] else None

    @cached_property
    def _expected(self) -> list[list[Call]]:
        assert self._recording
        return [[Call("", result, type=type) for result, type in own] for own in self._recording["calls"]]

    @property
    def _rules_digest(self) -> str:
        return source_digest(Path(inspect.getfile(self.rules.program)).parent)

    def _recorded(self, pool: "WorkerPool") -> dict[str, Any]:
        programs = self.rules.reference_programs(self.content)
        execution, *_ = runs = [pool.build(each).run(seconds=pool.limits.most_seconds) for each in programs]
        return {
            "calls": [[[call.result, call.type] for call in calls_in(each.result.stdout)] for each in runs],
            "seconds": execution.result.seconds,
            "fault": None if _has_ended(execution) else asdict(unfinished(pool.language, execution)),
        }

    def _with_retry(self, code: str, names: Sequence[str], pool: "WorkerPool") -> Verdict:
        first = self._verdict(self.rules.program(self.content, code, names), pool)
        retry = first.outcome != "success" and self.rules.retry_program(self.content, code, names)
        if retry and (second := self._verdict(retry, pool)).outcome == "success":
            return replace(second, retried=True, first_outcome=first.outcome, diagnostic=first.diagnostic)
        return first

    def _verdict(self, program: str, pool: "WorkerPool") -> Verdict:
        assert self._recording
        execution = pool.build(program).run(seconds=pool.limits.seconds_beside(self._recording["seconds"]))
        calls, same, total = calls_in(execution.result.stdout), comparison_in(self.content), len(self._expected[0])
        wrong, *others = (
            [row for row, pair in enumerate(zip(own, calls, strict=False)) if not same(*pair)] for own in self._expected
        )
        wrong = wrong if all(others) else []
        share = (min(len(calls), total) - len(wrong)) / total
        if not _has_ended(execution) or len(calls) != total:
            return replace(unfinished(pool.language, execution), share=share)
        if not wrong:
            return Verdict("success", diagnostic=f"{total} of {total} inputs passed.", share=1)
        inputs, row = inputs_of(self.content, self.rules), wrong[0]
        arguments = inputs[row] if len(inputs) == total else [f"number {row + 1} of the script"]
        return failure(total - len(wrong), total, arguments, self._expected[0][row].result, calls[row].result)


def _has_ended(execution: "Execution") -> bool:
    """Whether the script got to its last line."""
    return execution.compiled and not execution.result.exceeded and "#Results:" in execution.result.stdout


def halves(script: str) -> tuple[str, str]:
    """Returns what comes before and after the candidate. In the second half, the stub has the reference's place."""
    head, tail = _MARKER.split(script, maxsplit=1)
    return head, re.sub(r"\bf_gold\b", STUB, tail)


def is_void(script: str) -> bool:
    """Whether the script compares the arguments after the calls, rather than results."""
    return "filled_function_param" in script


def call_arguments(tail: str) -> list[str]:
    """Returns the arguments of a script's call, as they are written."""
    call = re.search(CALL, tail)
    return call[1].split(",") if call else []


def inputs_of(script: str, rules: ScriptRules) -> list[list[Any]]:
    try:
        return rules.inputs(script.partition("TOFILL")[2])
    except (ValueError, SyntaxError, TypeError):
        return []
