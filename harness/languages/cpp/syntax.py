"""C++'s tokens, the functions that a test can call, and how a candidate is made callable."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from harness.languages import braces, trees
from harness.languages.entry import ENTRY_NAME, Callee, entry_function
from harness.languages.functions import functions_of
from harness.languages.parameters import TypeWords
from harness.languages.trees import elements, field

CODE_START = braces.code_start(
    r"# *(?:include|define|pragma)\b|(?:using|typedef|template|struct|class|namespace|const)\b"
)
detokenize = braces.detokenize
without_closing_prose = braces.without_closing_prose


_TYPES = TypeWords(
    bases={
        "bool": "bool",
        "char": "char",
        "string": "string",
        "float": "float double",
        "int": "int long short unsigned size_t ll int64_t uint32_t uint64_t",
    },
    sequences=("vector",),
    modifiers=("const", "std", "signed"),
)
_DEEPEST_SCOPE = 4
_IN_A_TYPE = re.compile(r"\w+|::|[,*&>]")


def tokenize(code: str) -> str:
    return " ".join(regroup(braces.lex(code)))


def regroup(tokens: list[str]) -> list[str]:
    """Splits `>>` where it closes templates, and keeps it whole as a shift, as TransCoder's functions do."""
    result, templates = [], 0
    for token in tokens:
        for part in token if token in (">>", ">>>") and templates > 1 else [token]:
            in_a_type = part == "<" or _IN_A_TYPE.fullmatch(part)
            templates = max(0, templates + (part == "<") - (part == ">")) if in_a_type else 0
            result.append(part)
    return result


def _declarator(node: Node) -> Node | None:
    declarator = node.child_by_field_name("declarator")
    return next(trees.descendants(declarator, "function_declarator"), None) if declarator else None


def callees(code: str) -> list[Callee]:
    return list(_callees(trees.parse("cpp", code).root_node))


def _callees(root: Node) -> Iterator[Callee]:
    for function in functions_of("cpp", root):
        node, scopes = function.node, function.scopes
        reachable = function.is_member and len(scopes) <= _DEEPEST_SCOPE and function.name.isidentifier()
        if not (reachable and function.name != "main" and field(node, "type") and (declarator := _declarator(node))):
            continue
        given = [each for each in elements(declarator.child_by_field_name("parameters")) if trees.text(each) != "void"]
        declarations = (trees.text(each).partition("=")[0] for each in given)
        arity = range(sum(each.type == "parameter_declaration" for each in given), len(given) + 1)
        in_class = bool(scopes) and scopes[-1].type != "namespace_definition"
        static = not in_class or "static" in map(trees.text, node.children)
        yield Callee(function, [_TYPES.parameter(each, each) for each in declarations], arity, static)


class Placed(NamedTuple):
    code: str
    call: str
    entry: Callee | None


def place(code: str, names: Collection[str], arguments: int) -> Placed:
    root = trees.parse("cpp", code).root_node
    functions = list(_callees(root))
    entry = entry_function(functions, names, arguments)
    definitions = [node for node in elements(root) if node.type == "function_definition" and not node.has_error]
    mains = [node for node in definitions if (found := _declarator(node)) and field(found, "declarator") == "main"]
    edits = [(node.start_byte, node.end_byte, "") for node in mains]
    if entry is None:
        call = braces.first_call(braces.lex(code))
    elif entry.owners:
        call = "::".join(filter(None, entry.owners)) + ("::" if entry.static else "().") + entry.name
    else:
        call = ENTRY_NAME
        edits += _renamings(root, entry.name, [each.arity for each in functions if each.name == entry.name])
    return Placed(trees.edited(code, edits), call, entry)


def _renamings(root: Node, name: str, arities: list[range]) -> Iterator[trees.Edit]:
    """The library has many short names, such as `div` and `index`, that a global function cannot take.

    A call with a number of arguments that no overload takes is the library's: `max(a, b)` inside `max(a, n, k)`.
    """
    for node in trees.descendants(root, "function_declarator", "call_expression"):
        callee = node.child_by_field_name("function") or node.child_by_field_name("declarator")
        count = len(elements(node.child_by_field_name("arguments")))
        own = node.type == "function_declarator" or any(count in arity for arity in arities)
        if callee and trees.text(callee) == name and own:
            yield callee.start_byte, callee.end_byte, ENTRY_NAME
