"""Whole C++ programs, and test code."""

import json
import re

from harness.languages.cpp import syntax


def whole(code: str) -> str:
    return code


def with_test(code: str, test: str, ending: str) -> str:
    """Test code has a `main`, or is statements. Returning anything but 0 from it is a failure."""
    test = re.sub(r"#\s*undef\s+NDEBUG", "", test)
    if not re.search(r"\bint\s+main\b", test):
        test = f"int main() {{ {test}\n}}"
    tested = re.sub(r"\bint\s+main\s*\([^)]*\)", "int harness_test()", test).rpartition("}")[0]
    main = f"int main() {{ if (harness_test()) return 1; puts({json.dumps(ending)}); }}"
    own = f"{syntax.without_main(code)}\n{syntax.undefining(code)}"
    return f"using namespace std;\n{own}{tested} return 0; }}\n{main}"
