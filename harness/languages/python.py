"""Python: its tokens, how a candidate is placed, and its error categories."""

import ast
import re
import threading
import warnings
from collections.abc import Collection, Iterator

from tree_sitter import Node

from harness.languages import scripts, syntax, tokens
from harness.languages.errors import Rule
from harness.languages.syntax import Function, field, listed

FENCES: tuple[str, ...] = ("python", "python3", "py")
_OPENERS = (
    r"def \w+ *\(|class \w+ *[:(]|import [\w.]+(?:$| as |,|;| *#)|from [\w.]+ import |@\w|#|[\w.]+(?:, *\w+)* *= *\S"
    r"|[\w.]+\(.*\)$"
)
CODE_START = re.compile(rf"^[ \t]*+(?:{_OPENERS})", re.MULTILINE)
ERROR_RULES = [
    Rule(f"{name}Error", "runtime", rf"^{name}Error\b")
    for name in (
        *("Syntax", "Type", "Name", "UnboundLocal", "Attribute", "ZeroDivision"),
        *("Index", "Recursion", "Key", "Value", "Overflow"),
    )
]

_PARSING = threading.Lock()
_PROTECTED = ('"""', "'''", "#", r"\n")
_PREFIX = re.compile(r"(?i:[rbuf]|r[bf]|[bf]r)")
# The standard tokenizer stops at the first fault, and treats f-strings differently from one version to the next.
_TOKEN = re.compile(
    r"(?P<skipped>#[^\n]*|\\\n)|(?P<indent>(?:\A|\n)[ \t]*)"
    rf"|(?P<literal>{_PREFIX.pattern}?"
    r"""(?:(?P<long>\"\"\"|''')(?s:\\.|(?!(?P=long)).)*+(?P=long)?"""
    r"""|(?P<short>["'])(?:\\(?s:.)|(?!(?P=short))[^\\\n])*+(?P=short)?))"""
    rf"|{tokens.NUMBER}|{tokens.WORD}|\.\.\.|->|:=|(?:>>|<<|\*\*|//|[-+*/%&|^<>=!@])=?|\S"
)
_NOT_PROSE = re.compile(rf"""\s|$|{_OPENERS}|[)\]}}'"]|[\w.]+ ?[(\[]|(?:if|elif|else|for|while|try|except|with)\b.*:""")


def _logical_lines(code: str) -> Iterator[tuple[int, list[re.Match[str]]]]:
    """Each one's indentation and tokens."""
    width = brackets = 0
    line: list[re.Match[str]] = []
    for match in _TOKEN.finditer(re.sub(r"\r\n?", "\n", code)):
        if match["indent"] is not None:
            if brackets <= 0:
                yield width, line
                width, line, brackets = len(match[0].lstrip("\n").expandtabs()), [], 0
        elif not match["skipped"]:
            brackets += (match[0] in ("(", "[", "{")) - (match[0] in (")", "]", "}"))
            line.append(match)
    yield width, line


def tokenize(code: str) -> str:
    result: list[str] = []
    widths: list[int] = []
    for width, line in _logical_lines(code):
        if all(match["literal"] for match in line):  # Blank, or a docstring.
            continue
        while len(widths) > 1 and width < widths[-1]:
            widths.pop()
            result.append("DEDENT")
        if not widths or width > widths[-1]:
            result += ["INDENT"] if widths else []
            widths.append(width)
        result += [tokens.cut_literal(match[0], _PROTECTED) if match["literal"] else match[0] for match in line]
        result.append("NEW_LINE")
    return " ".join(result + ["DEDENT"] * (len(widths) - 1))


def regroup(tokens: list[str]) -> list[str]:
    return tokens


def detokenize(line: str) -> str:
    lines, depth = [], 0
    statement: list[str] = []
    for token in [*tokens.restored(line), "NEW_LINE"]:
        if token in ("INDENT", "DEDENT"):
            depth += 1 if token == "INDENT" else -1
        elif token == "NEW_LINE":
            lines += ["    " * min(depth, 101) + re.sub(r" :$", ":", tokens.joined(statement))] if statement else []
            statement = []
        elif token[0] in "'\"" and statement and _PREFIX.fullmatch(statement[-1]):
            statement[-1] += token
        else:
            # Some released functions keep the mark of a continued line, which means something only at a line's end.
            statement[len(statement) - (statement[-1:] == ["\\"]) :] = [token]
    return "\n".join(lines)


def without_closing_prose(text: str) -> str:
    """Ends before the first unindented line that follows a blank one and reads as a sentence."""
    for width, line in _logical_lines(text):
        start = line[0].start() if line else 0
        if not width and text[:start].rstrip(" \t").endswith("\n\n") and not _NOT_PROSE.match(text, start):
            return text[:start]
    return text


def functions(body: Node | None, owners: tuple[str, ...] = ()) -> Iterator[Function]:
    for statement in listed(body):
        node = statement.child_by_field_name("definition") or statement
        name = field(node, "name")
        if node.type == "class_definition" and not owners:
            yield from functions(node.child_by_field_name("body"), (name,))
        elif node.type == "function_definition" and name != "main" and not name.endswith("__"):
            parameters = listed(node.child_by_field_name("parameters"))
            decorators = {syntax.text(child) for child in statement.children if child.type == "decorator"}
            bound = bool(owners) and "@staticmethod" not in decorators
            # A method that forgot both `self` and its decorator still works when called on the class.
            bound = bound and any(syntax.text(first).startswith(("self", "cls")) for first in parameters[:1])
            required = sum(each.type in ("identifier", "typed_parameter") for each in parameters)
            most = 99 if any("splat" in each.type for each in parameters) else len(parameters)
            arity = range(required - bound, most - bound + 1)
            yield Function(node, name, arity, owners, not bound)


def function_names(code: str) -> list[str]:
    return [function.name for function in functions(syntax.parse("python", code).root_node)]


def program(script: str, code: str, names: Collection[str]) -> str:
    """The candidate gets a module of its own, so it needs no new name and can rebind nothing of the script's."""
    head, tail = _halves(script)
    (gold, *_) = functions(syntax.parse("python", head).root_node)
    code, call = place(code, names, gold.arity.stop - 1)
    return f"{head}f_filled = _load({code!r}, {call!r}, globals()){tail}"


def place(code: str, names: Collection[str], arguments: int) -> tuple[str, str]:
    """The module without its usage examples, and the expression for its entry function."""
    module = syntax.parse("python", code).root_node
    if entry := syntax.entry_function(list(functions(module)), names, arguments):
        call = "".join(f"{owner}{'' if entry.static else '()'}." for owner in entry.owners) + entry.name
        return syntax.edited(code, _usage_examples(module, entry)), call
    guess = re.search(r"(?<=\bdef )\w+|^\w+(?= *= *lambda\b)", code, re.MULTILINE)
    return code, guess[0] if guess else "f_filled"


def _usage_examples(module: Node, entry: Function) -> Iterator[syntax.Edit]:
    """Top-level statements, from the first that reads input, prints or calls the entry function."""
    showing = False
    for statement in listed(module):
        if statement.has_error or statement.type.endswith(("_definition", "import_statement", "from_statement")):
            continue
        called = {field(call, "function").rpartition(".")[2] for call in syntax.descendants(statement, "call")}
        showing = showing or bool(called & {entry.name, "main", "print", "input", "read", "readline", "readlines"})
        if showing:
            yield statement.start_byte, statement.end_byte, "pass"


def retry_program(script: str, code: str, names: Collection[str]) -> None:
    return None


def reference_program(script: str) -> str:
    head, tail = _halves(script)
    return f"{head}f_filled = f_gold_{scripts.SECRET}{tail}"


def _halves(script: str) -> tuple[str, str]:
    head, tail = scripts.halves(script)
    return head, tail.replace('print("#Results', '_report("#Results')


def abstract_tree(code: str, mode: str = "exec") -> ast.AST:
    """Neither Python 3.11's `ast.parse` nor the warning filters are safe in two threads at once."""
    with _PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(code, mode=mode)
