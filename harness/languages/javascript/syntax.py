"""JavaScript's tokens and functions, and how a module becomes a script."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from harness.languages import braces, trees
from harness.languages.entry import Callee
from harness.languages.functions import functions_of
from harness.languages.trees import elements, field
from harness.languages.types import Parameter, Type

CODE_START = braces.code_start(
    r"(?:(?:export |async )*function\b|(?:export )?(?:const|let|var|class) \w|import .*['\"])"
)
without_closing_prose = braces.without_closing_prose

_DECLARATIONS = ("variable_declarator", "lexical_declaration", "variable_declaration", "export_statement", "program")
_STATEMENTS = (
    "expression_statement",
    "lexical_declaration",
    "variable_declaration",
    "return_statement",
    "break_statement",
    "continue_statement",
    "throw_statement",
)
"""Their semicolons may be left out."""
_ANY = Type("any", bits=54)
"""A number holds an integer of no more bits."""
_CLASSES = ("class_body", "class_declaration")


def tokenize(code: str) -> str:
    return braces.spaced(trees.leaves("javascript", code, _STATEMENTS))


def callees(code: str) -> list[Callee]:
    return list(_callees(trees.parse("javascript", code).root_node))


def _callees(root: Node) -> Iterator[Callee]:
    return (each for each in functions_in(root) if each.name not in ("main", "constructor"))


def functions_in(root: Node) -> Iterator[Callee]:
    for function in functions_of("javascript", root):
        node = function.node
        is_reachable = all(each.type in _DECLARATIONS + _CLASSES for each in trees.ancestors(node))
        if is_reachable and function.name.replace("$", "_").isidentifier():
            lone = node.child_by_field_name("parameter")
            given = [lone] if lone else elements(node.child_by_field_name("parameters"))
            parameters = [
                Parameter(field(each, "left") or trees.text(each), _ANY)
                for each in given
                if each.type != "rest_pattern"
            ]
            arity = range(
                sum(each.type == "identifier" for each in given), 99 if len(parameters) < len(given) else len(given) + 1
            )
            yield Callee(function, parameters, arity, "static" in map(trees.text, node.children))


def reference(callee: Callee) -> str:
    """Returns an expression for the function."""
    owner = next((field(each, "name") for each in trees.ancestors(callee.node) if each.type == "class_declaration"), "")
    receiver = owner if callee.static else f"new {owner}()"
    return f"((...given) => {receiver}.{callee.name}(...given))" if owner else callee.name


def as_script(code: str) -> str:
    """Returns the code with `require` for its imports, and no exports. A module is strict, and stays so."""
    edits = []
    for node in trees.parse("javascript", code).root_node.children:
        if node.type == "export_statement":
            kept = node.child_by_field_name("declaration")
            edits.append((node.start_byte, kept.start_byte if kept else node.end_byte, ""))
        elif node.type == "import_statement":
            clause = next(map(trees.text, trees.descendants(node, "import_clause")), "{}")
            names = re.sub(r"\bas\b", ":", re.sub(r"^\* as ", "", clause))
            edits.append((node.start_byte, node.end_byte, f"const {names} = require({field(node, 'source')});"))
    return f'"use strict"; {trees.edited(code, edits)}' if edits else code


def without_examples(code: str) -> str:
    """Returns the code without the top-level statements that print, or that call one of its functions."""
    root = trees.parse("javascript", code).root_node
    names = {"console", "main", *(callee.name for callee in _callees(root))}
    statements = (
        each for each in elements(root) if each.type in ("expression_statement", "if_statement") and not each.has_error
    )
    calling = [
        each
        for each in statements
        if names
        & {trees.text(call).partition("(")[0].partition(".")[0] for call in trees.descendants(each, "call_expression")}
    ]
    shown = [each for each in calling if each.children[0].type != "assignment_expression"]
    return trees.edited(code, [(each.start_byte, each.end_byte, ";") for each in shown])
