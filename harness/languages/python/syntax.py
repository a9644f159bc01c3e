"""Python's tokens, the functions that a test can call, and how a candidate is made callable."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from harness.languages import tokens, trees
from harness.languages.entry import ENTRY_NAME, Callee, Entry
from harness.languages.functions import functions_of
from harness.languages.python.types import parameter
from harness.languages.trees import elements, field

_OPENERS = (
    r"def \w+ *\(|class \w+ *[:(]|import [\w.]+(?:$| as |,|;| *#)|from [\w.]+ import |@\w|#|[\w.]+(?:, *\w+)* *= *\S"
    r"|[\w.]+\(.*\)$"
)
CODE_START = re.compile(rf"^[ \t]*+(?:{_OPENERS})", re.MULTILINE)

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
    """Yields each logical line's indentation and tokens."""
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


def callees(code: str) -> list[Callee]:
    return list(_callees(trees.parse("python", code).root_node))


def _callees(module: Node) -> Iterator[Callee]:
    return (
        each for each in functions_in(module) if each.name != "main" and not (each.owners and each.name.endswith("__"))
    )


def functions_in(module: Node) -> Iterator[Callee]:
    for function in functions_of("python", module):
        node = function.node
        if not function.is_member or len(function.scopes) > 1:
            continue
        parameters = [each for each in elements(node.child_by_field_name("parameters")) if trees.text(each) != "/"]
        siblings = node.parent.children if node.parent else []
        decorators = {trees.text(each) for each in siblings if each.type == "decorator"}
        bound = bool(function.scopes) and "@staticmethod" not in decorators
        # A method that forgot both `self` and its decorator still works when called on the class.
        bound = bound and any(trees.text(first).startswith(("self", "cls")) for first in parameters[:1])
        required = sum(each.type in ("identifier", "typed_parameter") for each in parameters)
        most = 99 if any("splat" in each.type for each in parameters) else len(parameters)
        positional = list(map(parameter, takewhile(lambda each: not trees.text(each).startswith("*"), parameters)))
        yield Callee(function, positional[bound:], range(required - bound, most - bound + 1), not bound)


def place(code: str, wanted: Entry) -> tuple[str, str]:
    """Returns the module without its usage examples, and the expression for its entry function."""
    module = trees.parse("python", code).root_node
    if entry := wanted.among(list(_callees(module))):
        call = "".join(f"{owner}{'' if entry.static else '()'}." for owner in entry.owners) + entry.name
        return trees.edited(code, _usage_examples(module, entry)), call
    guess = re.search(r"(?<=\bdef )\w+|^\w+(?= *= *lambda\b)", code, re.MULTILINE)
    return code, guess[0] if guess else ENTRY_NAME


def _usage_examples(module: Node, entry: Callee) -> Iterator[trees.Edit]:
    """Top-level statements, from the first that reads input, prints or calls the entry function."""
    showing = False
    for statement in elements(module):
        if statement.has_error or statement.type.endswith(("_definition", "import_statement", "from_statement")):
            continue
        called = {field(call, "function").rpartition(".")[2] for call in trees.descendants(statement, "call")}
        showing = showing or bool(called & {entry.name, "main", "print", "input", "read", "readline", "readlines"})
        if showing:
            yield statement.start_byte, statement.end_byte, "pass"


def abstract_tree(code: str, mode: str = "exec") -> ast.AST:
    """Neither Python 3.11's `ast.parse` nor the warning filters are safe in two threads at once."""
    with _PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(code, mode=mode)


def names_called(code: str) -> list[str]:
    return re.findall(r"(\w+)[()]", code)
