"""JavaScript's error categories."""

from harness.languages.errors import Rule

RULES = [
    Rule("StackOverflowError", "runtime", r"Maximum call stack"),
    *(Rule(f"{name}Error", "runtime", rf"^{name}Error\b") for name in ("Syntax", "Type", "Reference", "Range")),
]
