"""Finds the functions in a syntax tree, for placing candidates, `apply`, corpora and users' own tasks alike."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from harness.languages import LANGUAGES, trees
from harness.languages.forms import as_tokenized

_NAME_FIELDS = ("name", "left", "key", "property", "declarator")
_WHOLE = {"string", "encapsed_string", "string_literal", "raw_string_literal", "character_literal", "char_literal"}
"""CodeSearchNet keeps each of these nodes as one token."""


class Function(NamedTuple):
    language: str
    name: str
    node: Node
    scopes: tuple[Node, ...]
    """The classes and namespaces around it, outermost first."""
    is_member: bool
    """Whether it belongs to its scope directly, rather than to a statement or an expression in it."""

    @property
    def line(self) -> int:
        return self.node.start_point[0] + 1

    def for_summary(self) -> str:
        """Returns its tokens as CodeSearchNet has them: strings and comments whole, and no docstring."""
        return " ".join(" ".join(undocumented_tokens(self.language, self.node)).split())

    def for_translation(self) -> str:
        return as_tokenized(self.language, textwrap.dedent(" " * self.node.start_point[1] + trees.text(self.node)))


def functions_of(language: str, root: Node) -> Iterator[Function]:
    """Yields the outermost functions that have a name and a body."""
    own = LANGUAGES[language]
    stack: list[tuple[Node, tuple[Node, ...], bool]] = [(root, (), True)]
    while stack:
        node, scopes, is_member = stack.pop()
        name = _name(node) if node.type in own.function_nodes else ""
        if node.type in own.anonymous_function_nodes and node.parent:
            name = _name(node) or _name(node.parent)
        if name and node.children[-1].type != ";":
            yield Function(language, name, node, scopes, is_member)
        elif node.type in own.scope_nodes and (body := node.child_by_field_name("body")):
            for child in reversed(node.named_children):
                members = body.named_children if child == body else [child]
                stack += ((member, (*scopes, node), is_member and child == body) for member in reversed(members))
        else:
            is_member = is_member and (node == root or node.type in own.wrapper_nodes)
            stack += ((child, scopes, is_member) for child in reversed(node.named_children))


def _name(node: Node) -> str:
    named = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
    return trees.text(named).partition("(")[0].strip(" *&").strip()


def undocumented_tokens(language: str, root: Node) -> Iterator[str]:
    """Yields the tokens but for docstrings and the comments outside a function or before its name.

    CodeSearchNet keeps the comments inside a function.
    """
    own, docstrings = LANGUAGES[language], set()
    stack = [(root, root.end_byte)]
    while stack:
        node, comments_from = stack.pop()
        if node.type in own.function_nodes or node.type in own.anonymous_function_nodes:
            comments_from = min(comments_from, (node.child_by_field_name("name") or node).start_byte)
        is_documentation = "comment" in node.type and node.start_byte < comments_from
        if is_documentation or node.id in docstrings or node.type == "line_continuation":
            continue
        if own.has_docstrings and node.type in (*own.function_nodes, *own.scope_nodes):
            first = trees.elements(node.child_by_field_name("body"))[:1]
            if first and first[0].type == "expression_statement" and first[0].children[0].type.endswith("string"):
                docstrings.add(first[0].id)
        if not node.children or node.type in _WHOLE:
            yield trees.text(node)
        else:
            stack += ((child, comments_from) for child in reversed(node.children))
