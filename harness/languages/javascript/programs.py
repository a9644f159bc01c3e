"""Whole JavaScript programs, and test code. A failed `console.assert` throws."""

import json

from harness.languages.javascript import syntax


def whole(code: str) -> str:
    return syntax.as_script(code)


def with_test(code: str, test: str, ending: str) -> str:
    """A function named `test...` is called, if the test code does not do so itself."""
    uncalled = [
        each.name for each in syntax.callees(test) if each.name.startswith("test") and test.count(each.name) == 1
    ]
    calls = "".join(f"{name}();" for name in uncalled)
    tested = f"{{ {syntax.as_script(test)}\n;{calls} }}"
    return f"{syntax.as_script(syntax.without_examples(code))}\n;{tested}\nharness.end({json.dumps(ending)});"
