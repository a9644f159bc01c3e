"""Whole Python programs, and test code."""

from harness.languages.entry import Entry
from harness.languages.python import syntax


def whole(code: str) -> str:
    return f"_main({code!r})"


def with_test(code: str, test: str, ending: str) -> str:
    """Test code may run by itself, or define functions named `test...`, or one `check` of the entry function."""
    code, entry = syntax.place(code, Entry(syntax.names_called(test)))
    functions = syntax.callees(test)
    uncalled = [each for each in functions if not each.owners and test.count(each.name) == 1]
    calls = [
        f"{each.name}({entry if each.parameters else ''})"
        for each in uncalled
        if each.name.startswith(("test", "check"))
    ]
    suites = ["import unittest; assert unittest.main(exit=False).result.wasSuccessful()"] if "TestCase" in test else []
    return whole("\n".join([code, test.replace("unittest.main()", "pass"), *calls, *suites])) + f"\nprint({ending!r})"
