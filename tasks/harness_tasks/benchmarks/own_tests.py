"""The tests in the rows of a user's own translation task."""

import json
import re
from collections.abc import Mapping
from typing import Any

from harness.core import HarnessError, Tests
from harness.judging.differential.source import SourceFunction
from harness.judging.tests.asserts import CodeTests
from harness.judging.tests.cases import CaseTests, TypedCase
from harness.judging.tests.stdio import ProgramTests
from harness.languages.entry import Entry
from harness.languages.forms import as_plain
from harness.languages.types import as_value
from harness.support.rows import first_text

COLUMNS = ("tests", "test")
_LIKE_TESTS = re.compile(
    r"(?:\w+_)?(?:(?:unit_?)?tests?(?:_?(?:cases?|list|code|script|suite|inputs?|outputs?))?|cases|asserts?|assertions|input_output|inputs|outputs)"
)
_FORMS = 'a list of {"arguments": [...], "result": ...} or of {"input": "...", "output": "..."}'


def tests_in(
    row: Mapping[str, Any], place: str, language: str, code: str
) -> tuple[Tests | None, SourceFunction | None]:
    """Returns a row's tests if it has any, and its source as a function unless it is a whole program."""
    listed, test = (None if row.get(name) in (None, "", []) else row[name] for name in COLUMNS)
    names = list(filter(None, [first_text(row, ("entry_point",))]))
    source = SourceFunction(language, as_plain(language, code), Entry(names))
    if listed is None and test is None:
        if unread := [
            name for name, value in row.items() if _LIKE_TESTS.fullmatch(name) and value and name not in COLUMNS
        ]:
            raise HarnessError(
                f"{place}: `{unread[0]}` looks like tests. Name it `tests` ({_FORMS}) or `test` (code), or remove it."
            )
        return None, source
    if listed is not None and test is not None:
        raise HarnessError(f"{place} has both `tests` and `test`. Keep one.")
    if test is not None:
        if not isinstance(test, str):
            raise HarnessError(f"{place}: `test` must be code in the target language. A list of cases goes in `tests`.")
        return CodeTests(test), source
    cases = _cases(listed, place)
    if all(
        each.keys() == {"input", "output"} and all(isinstance(text, str) for text in each.values()) for each in cases
    ):
        return ProgramTests([(each["input"], each["output"]) for each in cases]), None
    if not all(each.keys() == {"arguments", "result"} and isinstance(each["arguments"], list) for each in cases):
        raise HarnessError(f"{place}: `tests` must be {_FORMS}.")
    if len({len(each["arguments"]) for each in cases}) > 1:
        raise HarnessError(f"{place}: the cases in `tests` have different numbers of arguments.")
    typed = [TypedCase(as_value(each["arguments"]), as_value(each["result"])) for each in cases]
    source = SourceFunction(language, source.text, source.entry, [each.arguments for each in typed])
    return CaseTests(typed, source), source


def _cases(listed: Any, place: str) -> list[dict[str, Any]]:
    """A spreadsheet's cell holds them as JSON text."""
    try:
        cases = json.loads(listed) if isinstance(listed, str) else listed
        return [{key.lower(): value for key, value in each.items()} for each in cases] or [{}]
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise HarnessError(f"{place}: `tests` must be {_FORMS}. Test code goes in `test`.") from None
