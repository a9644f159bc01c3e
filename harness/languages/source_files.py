"""The functions of a user's own source file, in the form in which the tasks give theirs."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from harness.languages import as_source, syntax

SUFFIXES = {".rb": "ruby", ".go": "go", ".py": "python", ".java": "java", ".php": "php"}
SUFFIXES |= dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "javascript")
SUFFIXES |= dict.fromkeys((".cpp", ".cc", ".cxx", ".hpp", ".h"), "cpp")

_FUNCTIONS = {
    *("function_definition", "function_declaration", "generator_function_declaration", "constructor_declaration"),
    *("method", "singleton_method", "method_declaration", "method_definition"),
}
_NAMED_BY_PARENT = {"function_expression", "arrow_function", "generator_function"}
_NAME_FIELDS = ("name", "left", "key", "property", "declarator")
_WHOLE = {"string", "encapsed_string", "string_literal", "raw_string_literal", "character_literal", "char_literal"}
"""CodeSearchNet keeps these in one piece. Of Go's other strings it has only the quotes and escapes."""


class Function(NamedTuple):
    name: str
    line: int
    node: Node

    def for_summary(self) -> str:
        """As CodeSearchNet's tokens are: strings and comments whole, and without a docstring."""
        return " ".join(" ".join(undocumented_tokens(self.node)).split())

    def for_translation(self, language: str) -> str:
        code = textwrap.dedent(" " * self.node.start_point[1] + syntax.text(self.node))
        return as_source(language, code)


def functions_of(root: Node) -> Iterator[Function]:
    """The outermost ones that have a name."""
    stack = [root]
    while stack:
        node = stack.pop()
        name = _name(node) if node.type in _FUNCTIONS else ""
        if node.type in _NAMED_BY_PARENT and node.parent:
            name = _name(node) or _name(node.parent)
        if name and node.children[-1].type != ";":  # An abstract method has no body.
            yield Function(name, node.start_point[0] + 1, node)
        else:
            stack += reversed(node.named_children)


def _name(node: Node) -> str:
    named = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
    return syntax.text(named).partition("(")[0].strip(" *&")


def _docstring(definition: Node) -> Node | None:
    body = definition.child_by_field_name("body")
    first = next(iter(syntax.listed(body)), None) if body and body.type == "block" else None
    is_text = first and first.type == "expression_statement" and first.children[0].type.endswith("string")
    return first if is_text else None


def undocumented_tokens(root: Node) -> Iterator[str]:
    """Without docstrings, and without comments outside a function. CodeSearchNet keeps those inside one."""
    stack, docstrings = [(root, False)], set()
    while stack:
        node, inside = stack.pop()
        inside = inside or node.type in _FUNCTIONS or node.type in _NAMED_BY_PARENT
        if node.id in docstrings or node.type == "line_continuation" or ("comment" in node.type and not inside):
            continue
        if node.type in ("function_definition", "class_definition") and (docstring := _docstring(node)):
            docstrings.add(docstring.id)
        if not node.children or node.type in _WHOLE:
            yield syntax.text(node)
        else:
            stack += ((child, inside) for child in reversed(node.children))
