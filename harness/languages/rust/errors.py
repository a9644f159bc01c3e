"""Rust's error categories."""

from harness.languages.errors import Rule

# Named after Java's categories where there is a counterpart.
RULES = [
    Rule("SyntaxError", "compilation", r"^expected |^unexpected |unclosed delimiter|^unknown start|^unterminated"),
    Rule("CantFindSymbol", "compilation", r"^cannot find|^unresolved|^failed to resolve|^no (method|field|function)"),
    Rule("TypeError", "compilation", r"mismatched types|type annotations|cannot be indexed|^can't (compare|call)|cast"),
    Rule(
        "TypeError", "compilation", r"trait bound|^this (function|method) takes|cannot be built|^arguments to|incompat"
    ),
    Rule(
        "BadOperand",
        "compilation",
        r"^cannot (add|subtract|multiply|divide|calculate|apply)|^no implementation|^binary",
    ),
    Rule("BorrowError", "compilation", r"borrow|moved|^cannot (move|assign|return)|live long enough|lifetime"),
    Rule("VariableAlreadyDefined", "compilation", r"defined multiple times"),
    Rule("Overflow", "runtime", r"with overflow"),
    Rule("IndexOutOfRange", "runtime", r"out of (bounds|range)|char boundary|slice index|begin <= end"),
    Rule("UnwrapFailed", "runtime", r"unwrap\(\)"),
    Rule("ArithmeticException", "runtime", r"by zero|divisor of zero"),
    Rule("StackOverflowError", "runtime", r"stack overflow"),
]
