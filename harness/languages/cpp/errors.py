"""C++'s error categories."""

from harness.languages.errors import Rule

# Named after Java's categories where there is a counterpart, and in the same order.
RULES = [
    Rule(
        "TypeError",
        "compilation",
        r"cannot convert|could not convert|invalid conversion|conversion from|cannot bind|invalid initialization"
        r"|invalid types|non-class type|invalid cast|narrowing conversion|too (few|many) arguments|plain value"
        r"|void (value|expression)|cannot be used as a function|non-integral type",
    ),
    Rule("SyntaxError", "compilation", r"^expected |^stray |^missing terminating|is not allowed here"),
    Rule("VariableAlreadyDefined", "compilation", r"redeclar|redefinition|conflicting declaration|shadows a parameter"),
    Rule("NoSuitableMethodFound", "compilation", r"no matching function|no match for call|is ambiguous"),
    Rule("ElseWithoutIf", "compilation", r"'else' without a previous 'if'"),
    Rule(
        "CantFindSymbol",
        "compilation",
        r"not declared|not been declared|does not name a|has no member|is not a member"
        r"|undefined reference|No such file",
    ),
    Rule("BadOperand", "compilation", r"no match for 'operator|invalid operands|lvalue required|forbids comparison"),
    Rule("SegmentationFault", "runtime", r"SIGSEGV|SIGBUS|^Segmentation fault|^Bus error"),
    Rule("ArithmeticException", "runtime", r"SIGFPE|^Floating point"),
    Rule("UncaughtException", "runtime", r"^terminate called|^uncaught"),
    Rule("Abort", "runtime", r"SIGABRT|SIGILL|SIGTRAP|^Aborted|^undefined behaviour"),
]
