"""Go's error categories."""

from harness.languages.errors import Rule

# Named after Java's categories where there is a counterpart.
RULES = [
    Rule("SyntaxError", "compilation", r"^syntax error|^invalid character|newline in string|more than one character"),
    Rule(
        "TypeError", "compilation", r"^cannot (use|convert|range|index|assign)|mismatched types|(many|enough) (arg|ret)"
    ),
    Rule("CantFindSymbol", "compilation", r"^undefined|undefined \(type|could not import"),
    Rule("VariableAlreadyDefined", "compilation", r"redeclared|no new variables"),
    Rule("BadOperand", "compilation", r"^invalid (operation|argument)|^non-boolean"),
    Rule("NoReturnStatement", "compilation", r"^missing return"),
    Rule("Unused", "compilation", r"(and|is) not used"),
    Rule("IndexOutOfRange", "runtime", r"(index|bounds|len) out of range"),
    Rule("NilDereference", "runtime", r"nil (pointer|map)"),
    Rule("ArithmeticException", "runtime", r"divide by zero"),
    Rule("StackOverflowError", "runtime", r"stack overflow"),
    Rule("TypeError", "runtime", r"interface conversion"),
]
