"""Java's tokens, the functions that a test can call, and how a candidate is made callable."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from harness.languages import braces, trees
from harness.languages.entry import Callee, Entry
from harness.languages.functions import functions_of
from harness.languages.java import LANGUAGE
from harness.languages.java.types import parameter
from harness.languages.trees import elements, field

CODE_START = braces.code_start(r"(?:import|package) [\w.* ]+;|(?:public|private|protected|static|final|class) |@\w")
detokenize = braces.detokenize
without_closing_prose = braces.without_closing_prose


_HEADER = re.compile(r"(?:^|(?<=;))[ \t]*+(?:(import\s[\w\s.*]{1,200};)|package\s[\w\s.]{1,200};)", re.MULTILINE)
_CANDIDATE = "Candidate_"
OPENING = f"class {_CANDIDATE} {{ "
"""What comes before the code when it is parsed."""
_DEEPEST_CLASS = 4


def tokenize(code: str) -> str:
    return " ".join(regroup(braces.lex(code)))


def regroup(tokens: list[str]) -> list[str]:
    """Splits a right shift into separate tokens, as TransCoder's functions do."""
    return [part for token in tokens for part in (token if token in (">>", ">>>") else [token])]


def callees(code: str) -> list[Callee]:
    return list(callees_in(parsed(code)))


def parsed(code: str) -> Node:
    """Returns the tree of a class around the code."""
    return trees.parse("java", _wrapped(code)).root_node


def callees_in(root: Node) -> Iterator[Callee]:
    for function in functions_of("java", root):
        node, reachable = function.node, function.is_member and len(function.scopes) <= _DEEPEST_CLASS
        if reachable and node.type == "method_declaration" and function.name != "main":
            parameters = list(map(parameter, elements(node.child_by_field_name("parameters"))))
            yield Callee(function, parameters, range(len(parameters), len(parameters) + 1), is_static(node))


def is_static(node: Node) -> bool:
    return any(word.type == "static" for child in node.children if child.type == "modifiers" for word in child.children)


def imports(code: str) -> str:
    return "".join(_HEADER.findall(code))


def without_imports(code: str) -> str:
    """They and the package become spaces, so that all else keeps its place."""
    return _HEADER.sub(lambda match: " " * len(match[0].encode()), code)


def _wrapped(code: str) -> str:
    return f"{OPENING}{without_imports(code)}\n}}"


class Placed(NamedTuple):
    imports: str
    declaration: str
    call: str
    entry: Callee | None


def place(code: str, wanted: Entry) -> Placed:
    """The candidate becomes a nested class, so its functions keep their names and clash with none of the test's."""
    source = _wrapped(code)
    root = trees.parse("java", source).root_node
    functions = list(callees_in(root))
    entry = wanted.among(functions)
    if entry is None or not entry.owners:
        return Placed(imports(code), source, f"new {_CANDIDATE}().{braces.first_call(braces.lex(code))}", None)

    members = elements(root.children[0].child_by_field_name("body"))
    bare = entry.owners == (_CANDIDATE,)
    # Bare code that mixes static and other members, or has a class for its entry, gets `static` where it lacks it.
    mixed = bare and any(function.static for function in functions if function.owners == entry.owners)
    kinds = (
        (*LANGUAGE.scope_nodes, "method_declaration", "field_declaration")
        if mixed
        else ()
        if bare
        else LANGUAGE.scope_nodes
    )
    mains = [node for node in trees.descendants(root, "method_declaration") if field(node, "name") == "main"]
    lacking = [node for node in members if node.type in kinds and not is_static(node) and node not in mains]
    edits = [(node.start_byte, node.start_byte, "static ") for node in lacking]
    edits += [(node.start_byte, node.end_byte, "") for node in mains if not root.has_error]
    owner = ".".join(entry.owners)
    call = f"{owner}.{entry.name}" if entry.static else f"new {owner}().{entry.name}"
    return Placed(imports(code), trees.edited(source, edits), call, entry)
