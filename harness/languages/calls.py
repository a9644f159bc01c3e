"""What a driver's program reports of each call."""

import json
from dataclasses import dataclass
from typing import Any

from harness.languages.encoding import MARKER


@dataclass(frozen=True)
class Call:
    printed: str
    fault: str | None = None
    result: Any = None
    arguments: Any = None
    """As the call left them."""
    wrapped: bool = False
    """Whether a computed index went below 0, which few languages allow."""


def calls_in(output: str) -> list[Call]:
    """Returns the calls that a program reported before it stopped."""
    calls, (printed, *parts) = [], output.split(MARKER)
    for part in parts:
        report, _, following = part.partition("\n")
        try:
            calls.append(Call(printed, **json.loads(report)))
        except (ValueError, TypeError, RecursionError):
            break
        printed = following
    return calls
