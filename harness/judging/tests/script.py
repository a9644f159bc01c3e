"""Test scripts, as TransCoder's are: a reference `f_gold`, a place for `f_filled`, and a count of agreements."""

import inspect
import re
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from harness.judging.differential.source import SourceFunction
from harness.judging.verdict import Verdict, unfinished
from harness.languages.entry import SECRET
from harness.languages.forms import as_plain, as_tokens
from harness.support.files import source_digest

if TYPE_CHECKING:
    from harness.judging.pool import WorkerPool

CALL = r"f_filled\((?:[^()]|\([^()]*\))*\)"
REFERENCE = f"f_gold_{SECRET}"
_MARKER = re.compile(r"(?:#|//)TOFILL")
_RESULT = re.compile(rf"#Results_{SECRET}: *(\d+), *(\d+)")


class ScriptRules(Protocol):
    """A module that knows a benchmark's scripts in one language."""

    def program(self, script: str, code: str, names: Collection[str]) -> str:
        """Returns the script with the candidate in place. `names` are what its entry function is likely called."""

    def retry_program(self, script: str, code: str, names: Collection[str]) -> str | None:
        """Returns the same with arguments converted to the candidate's types, if that makes a difference."""

    def reference_program(self, script: str) -> str:
        """Returns the script with its own reference as the candidate."""

    def inputs(self, tail: str) -> list[list[Any]]:
        """Returns each call's arguments, from the text after the marker. It may raise if they are no literals."""

    def prelude(self, code: str) -> str:
        """Returns what the file of one of the benchmark's own functions must have defined for it."""

    def reference_function(self, head: str, start: int) -> str:
        """Returns a script's reference as a candidate, given the text before the marker and where it starts."""

    def constant_function(self, signature: str, value: Any) -> str | None:
        """Returns a function that only returns this value, if that can be written."""


@dataclass(frozen=True)
class ScriptTests:
    content: str
    rules: ScriptRules
    source: SourceFunction
    reference: str
    """The benchmark's own translation. As in the papers, a copy of it passes without being run."""
    signature: str = "transcoder"

    def judge(self, candidates: Sequence[str], pool: "WorkerPool") -> list[Verdict]:
        verdicts, reference = [], as_tokens(pool.language, self.reference)
        for code in candidates:
            if as_tokens(pool.language, code) == reference:
                verdicts.append(Verdict("success", identical=True, diagnostic="A copy of the reference; not run."))
            else:
                verdicts.append(self.run(code, pool))
            if verdicts[-1].outcome == "success":
                break
        return verdicts

    def run(self, code: str, pool: "WorkerPool") -> Verdict:
        from harness.judging.caching import cached

        code, names = as_plain(pool.language, code), self.source.entry_names
        key = [self.rules_digest, self.content, code, names]
        return Verdict(**cached(pool, "verdicts", key, lambda: asdict(self._with_retry(code, names, pool))))

    def reference_passes(self, pool: "WorkerPool") -> bool:
        return self._verdict(self.rules.reference_program(self.content), pool).outcome == "success"

    @property
    def rules_digest(self) -> str:
        return source_digest(Path(inspect.getfile(self.rules.program)).parent)

    def _with_retry(self, code: str, names: Collection[str], pool: "WorkerPool") -> Verdict:
        first = self._verdict(self.rules.program(self.content, code, names), pool)
        retry = first.outcome != "success" and self.rules.retry_program(self.content, code, names)
        if retry and (second := self._verdict(retry, pool)).outcome == "success":
            return replace(second, retried=True, first_outcome=first.outcome, diagnostic=first.diagnostic)
        return first

    def _verdict(self, program: str, pool: "WorkerPool") -> Verdict:
        execution = pool.build(program).run(reference=self.rules.reference_program(self.content))
        counts = passed_inputs(execution.result.stdout)
        if not counts or not execution.compiled or execution.result.exceeded:
            return unfinished(pool.language, execution)
        passed, total = counts
        message = f"{passed} of {total} inputs passed."
        if passed == total:
            return Verdict("success", diagnostic=message)
        return Verdict("failure", "WrongOutput", diagnostic=message)


def halves(script: str) -> tuple[str, str]:
    """Returns what comes before and after the candidate, with the script's own names made secret."""
    head, tail = _MARKER.split(re.sub(r"\b(f_gold|n_success|Results)\b", rf"\1_{SECRET}", script), maxsplit=1)
    return head, tail


def calling(tail: str, entry: str) -> str:
    return re.sub(r"\bf_filled(?=\()", lambda _: entry, tail)


def argument_count(tail: str) -> int:
    """Counts the arguments of a script's call, if it lists them."""
    call = re.search(CALL, tail)
    return call[0].count(",") + 1 if call else 0


def passed_inputs(output: str) -> tuple[int, int] | None:
    """Returns how many inputs passed and how many there were, if the script got as far as saying so."""
    found = _RESULT.findall(output)
    return (int(found[-1][0]), int(found[-1][1])) if found else None


def inputs_of(script: str, rules: ScriptRules) -> list[list[Any]]:
    try:
        return rules.inputs(script.partition("TOFILL")[2])
    except (ValueError, SyntaxError, TypeError):
        return []
