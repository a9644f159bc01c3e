"""What is said of one candidate, and the verdict on a program that did not get to the end of its test."""

import signal
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from harness.languages import LANGUAGES

if TYPE_CHECKING:
    from harness.judging.pool import Execution
    from harness.languages.errors import Phase

OUTCOMES = ("success", "failure", "error", "timeout")
_DIAGNOSTIC_LENGTH = 2000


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


def unfinished(language: str, execution: "Execution") -> Verdict:
    """Returns the timeout or the error, with its category, of a program that reported no result."""
    from harness.languages.entry import SECRET
    from harness.languages.errors import classify

    compiled, result = execution
    phase: Phase = "runtime" if compiled else "compilation"
    if result.exceeded:
        message = f"Stopped at the limit on {result.exceeded}."
        if category := {"CPU time": "CpuTime", "wall time": "WallTime"}.get(result.exceeded):
            return Verdict("timeout", category, diagnostic=message)
        return Verdict("error", "ResourceLimit", phase, result.exceeded, message)
    diagnostic = result.stderr.replace(f"_{SECRET}", "").strip()
    if result.status and result.status < 0 and "terminate called" not in diagnostic:
        names = {-number.value: number.name for number in signal.Signals}
        diagnostic = f"{diagnostic}\nKilled by {names.get(result.status, 'a signal')}.".strip()
    diagnostic = diagnostic or "Ended before the test did."
    category, subtype = classify(LANGUAGES[language].error_rules, phase, diagnostic)
    shown = diagnostic[-_DIAGNOSTIC_LENGTH:] if compiled else diagnostic[:_DIAGNOSTIC_LENGTH]
    return Verdict("error", category, phase, subtype, shown)
