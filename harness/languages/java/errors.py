"""Java's error categories."""

from harness.languages.errors import Rule


def _thrown(*names: str) -> list[Rule]:
    return [Rule(name, "runtime", rf"java\.lang\.{name}") for name in names]


# The categories of Ahmad et al. (2023), in their order.
RULES = [
    Rule(
        "TypeError",
        "compilation",
        r"^incompatible types:|^incomparable types:|^unexpected type|cannot be applied to given types"
        r"| required, but .* found|^(char|int|boolean) cannot be dereferenced| type not allowed",
    ),
    Rule("SyntaxError", "compilation", r" expected"),
    Rule("IllegalStartOfExpression", "compilation", r"^illegal start of expression"),
    *_thrown("ArrayIndexOutOfBoundsException"),
    Rule("VariableAlreadyDefined", "compilation", r"^variable .* is already defined"),
    Rule("NoSuitableMethodFound", "compilation", r"^no suitable method found"),
    Rule("ElseWithoutIf", "compilation", r"^'else' without 'if'"),
    Rule("CantFindSymbol", "compilation", r"^cannot find symbol"),
    Rule("BadOperand", "compilation", r"^bad operand type"),
    Rule("NotAStatement", "compilation", r"^not a statement"),
    Rule("UnclosedStringLiteral", "compilation", r"^unclosed string literal"),
    Rule("NoReturnStatement", "compilation", r"^missing return statement"),
    Rule("InvalidMethod", "compilation", r"^invalid method declaration; return type required"),
    *_thrown("StackOverflowError", "StringIndexOutOfBoundsException", "NumberFormatException"),
    *_thrown("IllegalArgumentException"),
    Rule("UnreachableStatement", "compilation", r"^unreachable statement"),
    Rule("IntNumberTooLong", "compilation", r"^integer number too large"),
    *_thrown("NullPointerException", "IndexOutOfBoundsException", "ArithmeticException"),
    Rule("VariableNotInitialized", "compilation", r"^variable .* might not have been initialized"),
    Rule("BreakOutsideSwitchOrLoop", "compilation", r"^break outside switch or loop"),
]
