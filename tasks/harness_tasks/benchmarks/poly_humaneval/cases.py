"""Reads PolyHumanEval's file of typed cases."""

import json
import re
from pathlib import Path
from typing import Any

from harness.core import HarnessError
from harness.judging.tests.cases import TypedCase

_STRING = r'"(?:\\.|[^"\\])*"'
_CASE = re.compile(rf"\((?P<arguments>(?:{_STRING}|[^\"])*)\)\s*->\s*(?P<result>.*)")
_SPELLING = re.compile(rf"{_STRING}|:[a-z][\w<>,?]*[>?]|:[a-z]+|[{{}}]|=>")
_AS_JSON = {"{": '{"map": [', "}": "]}", "=>": ","}


def read_cases(text: str, path: Path) -> dict[str, list[TypedCase]]:
    """Returns each problem's cases. A case calls the function that its template names, or else the last one."""
    problems: dict[str, list[TypedCase]] = {}
    cases, function = list[TypedCase](), ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if problem := re.match(r"problem (\S+)", line):
            cases = problems.setdefault(problem[1], [])
        elif named := re.match(r"func (\w+)|template \w+ entry (\w+)", line):
            function = named[1] or named[2]
        elif line.startswith("("):
            try:
                case = _CASE.fullmatch(line)
                assert case
                cases.append(TypedCase(_value(f"[{case['arguments']}]"), _value(case["result"]), function))
            except (ValueError, AssertionError, RecursionError):
                raise HarnessError(f"{path}, line {number}: expected a case, such as (1, [2]) -> 3.") from None
    if not problems or not all(problems.values()):
        raise HarnessError(f"{path} has no problems, or a problem with no cases.")
    return problems


def _value(text: str) -> Any:
    """It is JSON, but for maps such as {"a"=>1}, and for types after a colon."""
    spelled = _SPELLING.sub(lambda word: word[0] if word[0].startswith('"') else _AS_JSON.get(word[0], ""), text)
    return json.loads(spelled, strict=False, object_hook=_paired)


def _paired(flat: dict[str, list[Any]]) -> dict[str, list[list[Any]]]:
    return {"map": list(map(list, zip(flat["map"][::2], flat["map"][1::2], strict=True)))}
