"""What is said of one candidate, and the verdict on a program that did not get to the end of its test."""

import json
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from harness.languages import LANGUAGES

if TYPE_CHECKING:
    from harness.judging.pool import Execution
    from harness.languages.errors import Phase

OUTCOMES = ("success", "failure", "error", "timeout")
BROKEN_TEST = "BrokenTest"
_DIAGNOSTIC_LENGTH = 2000
_SHOWN_CHARACTERS = 500


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["success", "failure", "error", "timeout"]
    category: str | None = None
    phase: "Phase | None" = None
    subtype: str | None = None
    diagnostic: str = ""
    retried: bool = False
    """It passed only on the type-mismatch retry."""
    first_outcome: str | None = None
    """If so, its outcome before that."""
    identical: bool = False
    """It passed, without being run, as a token-for-token copy of the reference."""
    share: float = 0
    """The share of the inputs that it passed."""


def shown(value: Any) -> str:
    """Returns a value as JSON, cut to a length that can be read."""
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"


def failure(passed: int, total: int, arguments: Sequence[Any], expected: Any, got: Any) -> Verdict:
    """Returns the verdict on a candidate that ran to the end, with the first input that it got wrong."""
    lines = f"input     {', '.join(map(shown, arguments))}", f"expected  {shown(expected)}", f"got       {shown(got)}"
    diagnostic = "\n".join([f"{passed} of {total} inputs passed.", *lines])
    return Verdict("failure", "WrongOutput", diagnostic=diagnostic, share=passed / total)


def thrown(language: str, fault: str, arguments: Sequence[Any]) -> Verdict:
    """Returns the verdict on a candidate whose call on these arguments ended in a fault."""
    from harness.languages.errors import classify

    category, subtype = classify(LANGUAGES[language].error_rules, "runtime", fault)
    return Verdict("error", category, "runtime", subtype, f"input     {', '.join(map(shown, arguments))}\n{fault}")


def broken_test(own: Verdict) -> Verdict:
    """Returns any candidate's verdict on a test whose own reference gets this one."""
    diagnostic = f"The benchmark's fault: its test fails with its own reference.\n{own.diagnostic}"
    return Verdict("error", BROKEN_TEST, "benchmark", own.category, diagnostic)


def unfinished(language: str, execution: "Execution") -> Verdict:
    """Returns the timeout or the error, with its category, of a program that reported no result."""
    from harness.languages.errors import classify

    compiled, result = execution
    phase: Phase = "runtime" if compiled else "compilation"
    if result.exceeded:
        message = f"Stopped at the limit on {result.exceeded}."
        if category := {"CPU time": "CpuTime", "wall time": "WallTime"}.get(result.exceeded):
            return Verdict("timeout", category, diagnostic=message)
        return Verdict("error", "ResourceLimit", phase, result.exceeded, message)
    diagnostic = result.stderr.strip()
    if result.status and result.status < 0 and "terminate called" not in diagnostic:
        names = {-number.value: number.name for number in signal.Signals}
        diagnostic = f"{diagnostic}\nKilled by {names.get(result.status, 'a signal')}.".strip()
    diagnostic = diagnostic or "Ended before the test did."
    category, subtype = classify(LANGUAGES[language].error_rules, phase, diagnostic)
    shown = diagnostic[-_DIAGNOSTIC_LENGTH:] if compiled else diagnostic[:_DIAGNOSTIC_LENGTH]
    return Verdict("error", category, phase, subtype, shown)
