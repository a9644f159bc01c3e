"""Whole Rust programs, and test code."""

import json
import re

from harness.languages.rust import syntax
from harness.languages.rust.driver import CUSTOMARY


def whole(code: str) -> str:
    return code


def with_test(code: str, test: str, ending: str) -> str:
    """Test code is `#[test]` functions, in a module or not, or a `main`, or statements."""
    names = re.findall(r"#\[test\]\s*fn\s+(\w+)", test)
    if module := re.search(r"(?:#\[cfg\(test\)\]\s*)?mod\s+\w+\s*\{(.*)\}", test, re.DOTALL):
        test = test[: module.start()] + re.sub(r"use super::.*;", "", module[1])
    test = re.sub(r"#\[test\]", "", test)
    calls = "".join(f"{name}(); " for name in names)
    if not names:
        test, calls = (test, "main();") if re.search(r"\bfn\s+main\b", test) else ("", f"{{ {test} }};")
    main = f"fn main() {{ harness::report_panics(); {{ {test}\n{calls} }} println!({json.dumps(ending)}); }}"
    return f"{syntax.without_main(code)}\n{CUSTOMARY}\n{main}\n"
