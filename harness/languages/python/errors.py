"""Python's error categories."""

from harness.languages.errors import Rule

RULES = [
    Rule(f"{name}Error", "runtime", rf"^{name}Error\b")
    for name in (
        *("Syntax", "Type", "Name", "UnboundLocal", "Attribute", "ZeroDivision"),
        *("Index", "Recursion", "Key", "Value", "Overflow"),
    )
]
