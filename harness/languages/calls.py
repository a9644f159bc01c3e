"""What a driver's program is given on its standard input, and what it reports of each call."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

Arguments = Sequence[Any]

MARKER = "@@harness-call@@"
"""Starts each report. A program gains nothing by printing its own, as it knows no expected value."""
STEPS = 20_000
"""The loop turns and calls that a source may take on one input. Unlike seconds, they are the same on any machine."""


class Call(NamedTuple):
    printed: str
    result: Any = None
    arguments: Any = None
    """As the call left them."""
    type: str = ""
    """The result's, where a test script's comparison depends on it."""
    thrown: str | None = None
    undefined: str | None = None
    """Why the call shows nothing: it took too many steps, crashed, or did what its language leaves undefined."""
    events: Sequence[str] = ()
    """What a traced source did that other languages do differently, such as `overflow`."""
    branches: Sequence[int] = ()
    """Twice the number of each condition that was false, and one more than that for each that was true."""
    comparisons: Sequence[Sequence[Any]] = ()
    """For each: its number, which of less (1), equal (2) and greater (4) it met, and its closest unequal operands."""

    @property
    def fault(self) -> str | None:
        fault = self.thrown or self.undefined
        return str(fault) if fault else None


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


def as_json(inputs: Sequence[Arguments], again: bool = False) -> bytes:
    """Encodes inputs for a language that reads JSON."""
    return json.dumps(inputs).encode()


def as_words(inputs: Sequence[Arguments], again: bool = False) -> bytes:
    """Encodes inputs for a language that does not. Each value is a letter, a number, and then any items."""
    return "".join(f"{_words(arguments)}\n" for arguments in inputs).encode()


def _words(value: Any) -> str:
    if isinstance(value, bool):
        return f"b {int(value)}"
    if isinstance(value, int | float):
        return f"{'i' if isinstance(value, int) else 'f'} {value!r}"
    if isinstance(value, str):
        return " ".join(["s", str(len(value)), *map(str, map(ord, value))])
    if isinstance(value, dict):
        ((kind, members),) = value.items()
        if kind in ("enum", "record"):  # A typed language goes by their order.
            return _words(members[1] if kind == "enum" else [item for _, item in members])
        return f"{'m' if kind == 'map' else 'l'}{_words(members)[1:]}"
    return "n 0" if value is None else " ".join(["l", str(len(value)), *map(_words, value)])
