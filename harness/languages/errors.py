"""Sorts diagnostics into categories, and into sub-types that leave out the particular names."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Literal, NamedTuple

Phase = Literal["compilation", "runtime", "benchmark"]

_MESSAGE = re.compile(
    r'(?:(?<=error: )|(?<=error\[E\d{4}\]: )|(?<=^panic: )|(?=undefined reference)|(?<=^Exception in thread "main" )'
    r"|^(?=[\w.]*(?:Error|Exception|Exit|Iteration)(?::|$)|terminate called|Killed by|Ended before)).+",
    re.MULTILINE,
)
_TYPE = r"[\w.$#]+(?:<[^ ]*>)?(?:\[\])*"
_PARTICULAR = re.compile(
    r"""(?<!\w)'(?!(?:if|else)')(?:[^' ]*\w[^']*)'(?!\w)|"[^"]*"|(?<=, not )\w+$"""
    rf"|{_TYPE}(?= cannot be (?:converted|dereferenced))|(?<=converted to ){_TYPE}|(?<=, but ){_TYPE}(?= found)"
    rf"|(?<=conversion from ){_TYPE}|(?<=\w to )(?:int|long|short|char|byte|float|double)$"
    rf"|(?<=incomparable types: ){_TYPE}|(?<=\S and ){_TYPE}$"
    rf"|(?<=variable )\w+(?= is| might)|(?<=found for ).*|(?<=in method ).*|(?<=method )\w+(?= in class)"
    rf"|(?<=in class ){_TYPE}|(?<=operand type ){_TYPE}|(?<=: )[\w.]+(?=\(\) (?:takes|missing))"
)


class Rule(NamedTuple):
    category: str
    phase: Phase
    pattern: str


def messages(diagnostic: str, phase: Phase) -> list[str]:
    """Returns a diagnostic's messages. At run time only the last counts: earlier ones were handled or printed."""
    found = [message[:300] for message in _MESSAGE.findall(diagnostic) if not message.startswith("aborting due to")]
    return found[-1:] if phase == "runtime" else found


def classify(rules: Sequence[Rule], phase: Phase, diagnostic: str) -> tuple[str, str]:
    """The first rule that any of the diagnostic's messages matches, and that message's sub-type."""
    found = messages(diagnostic, phase) or diagnostic[-300:].splitlines()[-1:]
    for rule in rules:
        for message in found:
            if rule.phase == phase and re.search(rule.pattern, message):
                return rule.category, subtype(message).removeprefix(f"{rule.category}: ")
    return "Other", subtype(found[0]) if found else ""


def subtype(message: str) -> str:
    """Names, types and texts become A, B, ..., and numbers N."""
    letters: dict[str, str] = {}
    message = re.sub(
        r"(?<=\w\.) [A-Z].*|; did you mean.*|\. Did you mean.*| \{aka [^}]*\}| \[-f[\w-]+\]|java\.lang\.", "", message
    )
    message = _PARTICULAR.sub(lambda match: letters.setdefault(match[0], ascii_uppercase[len(letters) % 26]), message)
    return re.sub(r"(?<!\w)-?\d+", "N", message).strip()
