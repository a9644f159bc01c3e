"""Whole Go programs, and test code. Small packages stand in for `testing` and testify's `assert`."""

import json
import re

from harness.languages.go import syntax

_ASSERT = "github.com/stretchr/testify/assert"


def whole(code: str) -> str:
    return code


def with_test(code: str, test: str, ending: str) -> str:
    """Test code is functions named `Test...`, or a `main`, or statements."""
    tests = re.findall(r"^func (Test\w*)\(", test, re.MULTILINE)
    if not tests and not re.search(r"^func main\(", test, re.MULTILINE):
        test = f"func main() {{\n{test}\n}}"
    test = re.sub(r"^func main\(", "func harnessTest(", test, flags=re.MULTILINE)
    calls = [f"{name}(&testing.T{{}})" for name in tests] or ["harnessTest()"]
    main = f"func main() {{ {'; '.join(calls)}; harness.Print({json.dumps(ending)}) }}"
    needed = ("harness", *(["testing"] if tests else []), *([_ASSERT] if re.search(r"\bassert\.[A-Z]", test) else []))
    return syntax.packaged(syntax.without_main(code), f"{test}\n{main}", needed)
