"""Parsing with tree-sitter, and reading and editing its syntax trees."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib import import_module
from itertools import islice

from tree_sitter import Language, Node, Parser, Tree

from harness.languages import LANGUAGES

_MOST_WORDS = 5000
_PATIENCE_MICROSECONDS = 10_000_000
_HASTE_MICROSECONDS = 500_000
_LITERALS = ("string", "string_literal", "char_literal", "regex", "lifetime")

Edit = tuple[int, int, str]


@cache
def _grammar(language: str) -> Language:
    module = import_module(f"tree_sitter_{language}")
    return Language(getattr(module, LANGUAGES[language].grammar_function)())


def encoded(code: str) -> bytes:
    return code.encode(errors="replace")


def parse(language: str, code: str) -> Tree:
    """Parses valid code whole, and other code's first few thousand words: recovery takes quadratic time on babble."""
    excess = len(code) > _MOST_WORDS and next(islice(re.finditer(r"\w+|\S", code), _MOST_WORDS, None), None)
    may_stall = code.count("<") > _MOST_WORDS // 2  # Each may open type arguments, and no time limit stops that.
    whole = parse_file(language, code, _HASTE_MICROSECONDS) if excess and not may_stall else None
    if whole and not whole.root_node.has_error:
        return whole
    return Parser(_grammar(language)).parse(encoded(code[: excess.start()] if excess else code))


def parse_file(language: str, code: str, microseconds: int = _PATIENCE_MICROSECONDS) -> Tree | None:
    """Parses a whole file. Returns None past the time limit, which only recovering from errors can outlast."""
    try:
        return Parser(_grammar(language), timeout_micros=microseconds).parse(encoded(code))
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


def ancestors(node: Node) -> Iterator[Node]:
    """Yields the nodes around it, innermost first."""
    while node.parent:
        node = node.parent
        yield node


def elements(node: Node | None) -> list[Node]:
    """Returns the items of a parameter list, an argument list or a body."""
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def without_comments(node: Node) -> str:
    """Returns a node's text, without any comment or any string that stands alone, as a docstring does."""
    found = descendants(node, "comment", "line_comment", "block_comment", "expression_statement")
    idle = [each for each in found if "comment" in each.type or each.children[0].type == "string"]
    return edited(
        text(node), [(each.start_byte - node.start_byte, each.end_byte - node.start_byte, "") for each in idle]
    )


def leaves(language: str, code: str, statements: Collection[str] = ()) -> list[str]:
    """Returns the tokens without comments, and with each literal whole. Each of `statements` ends in a semicolon."""
    found, stack = list[str](), list[Node | None]([parse(language, code).root_node])
    while stack:
        if not (node := stack.pop()):
            found += [] if found[-1:] == [";"] else [";"]
            continue
        if "comment" in node.type:
            continue
        stack += [None] if node.type in statements else []
        if not node.children or node.type.endswith(_LITERALS):
            found.append(text(node))
        else:
            stack += reversed(node.children)
    return list(filter(None, found))


def edited(code: str, edits: Iterable[Edit]) -> str:
    """Replaces byte ranges. An edit inside an earlier one is moot."""
    source, pieces, done = encoded(code), [], 0
    for start, end, new in sorted(edits):
        if start >= done:
            pieces += [source[done:start], encoded(new)]
            done = end
    return b"".join([*pieces, source[done:]]).decode(errors="replace")
