"""TransCoder's test scripts: a reference `f_gold`, a place for `f_filled`, and a main that counts agreements."""

import re
import secrets

SECRET = "s" + secrets.token_hex(8)
"""Is added to the script's own names and to its result line, so that a candidate can neither call nor print them."""

CALL = r"f_filled\((?:[^()]|\([^()]*\))*\)"
_MARKER = re.compile(r"(?:#|//)TOFILL")
_RESULT = re.compile(rf"#Results_{SECRET}: *(\d+), *(\d+)")


def halves(script: str) -> tuple[str, str]:
    """What comes before and after the candidate, with the script's names made secret."""
    head, tail = _MARKER.split(re.sub(r"\b(f_gold|n_success|Results)\b", rf"\1_{SECRET}", script), maxsplit=1)
    return head, tail


def calling(tail: str, entry: str) -> str:
    return re.sub(r"\bf_filled(?=\()", lambda _: entry, tail)


def argument_count(tail: str) -> int:
    """Of a Java or C++ script's call."""
    call = re.search(CALL, tail)
    return call[0].count(",") + 1 if call else 0


def result(output: str) -> tuple[int, int] | None:
    """How many inputs passed, of how many."""
    found = _RESULT.findall(output)
    return (int(found[-1][0]), int(found[-1][1])) if found else None


def public(message: str) -> str:
    return message.replace(f"_{SECRET}", "")
