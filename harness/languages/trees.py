"""Parsing with tree-sitter, and reading and editing its syntax trees."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from itertools import islice

from tree_sitter import Language, Node, Parser, Tree

from harness.languages import LANGUAGES

_MOST_WORDS = 5000
_PATIENCE_MICROSECONDS = 10_000_000

Edit = tuple[int, int, str]


@cache
def _grammar(language: str) -> Language:
    module = import_module(f"tree_sitter_{language}")
    return Language(getattr(module, LANGUAGES[language].grammar_function)())


def encoded(code: str) -> bytes:
    return code.encode(errors="replace")


def parse(language: str, code: str) -> Tree:
    """Parses the first few thousand words, as recovering from errors takes quadratic time on a model's babble."""
    excess = len(code) > _MOST_WORDS and next(islice(re.finditer(r"\w+|\S", code), _MOST_WORDS, None), None)
    return Parser(_grammar(language)).parse(encoded(code[: excess.start()] if excess else code))


def parse_file(language: str, code: str) -> Tree | None:
    """Parses a whole file. Returns None past the time limit, which only recovering from errors can outlast."""
    try:
        return Parser(_grammar(language), timeout_micros=_PATIENCE_MICROSECONDS).parse(encoded(code))
    except ValueError:
        return None


def parse_valid(language: str, code: str) -> Tree | None:
    tree = parse_file(language, code)
    return None if not tree or tree.root_node.has_error else tree


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def descendants(node: Node, *types: str) -> Iterator[Node]:
    """Yields the nodes of these types in source order, the node itself included."""
    stack = [node]
    while stack:
        node = stack.pop()
        if node.type in types:
            yield node
        stack += reversed(node.named_children)


def elements(node: Node | None) -> list[Node]:
    """Returns the items of a parameter list, an argument list or a body."""
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def edited(code: str, edits: Iterable[Edit]) -> str:
    """Replaces byte ranges. An edit inside an earlier one is moot."""
    source, pieces, done = encoded(code), [], 0
    for start, end, new in sorted(edits):
        if start >= done:
            pieces += [source[done:start], encoded(new)]
            done = end
    return b"".join([*pieces, source[done:]]).decode(errors="replace")
