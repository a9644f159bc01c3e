"""C++'s tokens, the functions that a test can call, and how a candidate is made callable."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from harness.languages import braces, trees
from harness.languages.cpp import types
from harness.languages.entry import ENTRY_NAME, Callee, Entry
from harness.languages.functions import functions_of
from harness.languages.trees import elements, field

CODE_START = braces.code_start(
    r"# *(?:include|define|pragma)\b|(?:using|typedef|template|struct|class|namespace|const)\b"
)
detokenize = braces.detokenize
without_closing_prose = braces.without_closing_prose


_DEEPEST_SCOPE = 4
_NAME = re.compile(r"\w+(?:\s*::\s*\w+)*")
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
    names = types.aliases(root)
    for function in functions_of("cpp", root):
        node, scopes = function.node, function.scopes
        reachable = function.is_member and len(scopes) <= _DEEPEST_SCOPE and _NAME.fullmatch(function.name)
        if not (reachable and function.name != "main" and field(node, "type") and (declarator := _declarator(node))):
            continue
        given = [each for each in elements(declarator.child_by_field_name("parameters")) if trees.text(each) != "void"]
        own_names = names | dict.fromkeys(template_names(node), "auto")
        arity = range(sum(each.type == "parameter_declaration" for each in given), len(given) + 1)
        static = "static" in map(trees.text, node.children)
        yield Callee(function, [types.parameter(each, own_names) for each in given], arity, static)


def template_names(function: Node) -> list[str]:
    """Returns the names of a function template's type parameters."""
    is_template = function.parent and function.parent.type == "template_declaration"
    return re.findall(r"(\w+)\s*[,>]", field(function.parent, "parameters")) if function.parent and is_template else []


def declared_names(code: str) -> set[str]:
    """Returns what the code defines outside all brackets. Only these can clash with a name in a header."""
    names, depth = set(re.findall(r"#\s*define\s+(\w+)", code)), 0
    for before, token in pairwise(
        ["", *braces.raw_tokens(re.sub(r"^\s*#.*|using namespace \w+;", "", code, flags=re.M))]
    ):
        if not depth and token in ("(", "[", "{", "=", ";", ",") and before.isidentifier():
            names.add(before)
        depth += (token in ("(", "{")) - (token in (")", "}"))
    return names - {"main", "const"}


def undefining(code: str) -> str:
    """Returns the lines that end the code's macros."""
    return "".join(f"#undef {name}\n" for name in re.findall(r"#\s*define\s+(\w+)", code))


class Placed(NamedTuple):
    code: str
    call: str
    entry: Callee | None


def place(code: str, wanted: Entry) -> Placed:
    root = trees.parse("cpp", code).root_node
    functions = list(_callees(root))
    entry = wanted.among(functions)
    edits = _main_removals(root)
    if entry is None:
        call = braces.first_call(braces.lex(code))
    elif entry.owners:
        classes = {field(each, "name") for each in trees.descendants(root, "class_specifier", "struct_specifier")}
        is_method = entry.owners[-1] in classes and not entry.static
        owner = "::".join(filter(None, entry.owners))
        call = f"{owner}().{entry.name}" if is_method else f"{owner}::{entry.name}".removeprefix("::")
    else:
        call = ENTRY_NAME
        edits += _renamings(root, entry.name, [each.arity for each in functions if each.name == entry.name])
    return Placed(trees.edited(code, edits), call, entry)


def without_main(code: str) -> str:
    return trees.edited(code, _main_removals(trees.parse("cpp", code).root_node))


def _main_removals(root: Node) -> list[trees.Edit]:
    definitions = [node for node in elements(root) if node.type == "function_definition" and not node.has_error]
    mains = [node for node in definitions if (found := _declarator(node)) and field(found, "declarator") == "main"]
    return [(node.start_byte, node.end_byte, "") for node in mains]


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
