"""Standalone functions, which need no object (Lachaux et al., 2020): Java's static methods, and Python's functions."""

import re

from tree_sitter import Node

from harness.languages import LANGUAGES, trees
from harness.languages.forms import as_plain
from harness.languages.functions import functions_of
from harness.languages.java.syntax import is_static

SUFFIXES = {suffix: name for name in ("java", "python") for suffix in LANGUAGES[name].suffixes}

_METHOD = re.compile(r"def \w+ \( (?:self|cls)\b")
_PYTHON_2 = re.compile(
    r"(?:NEW_LINE|DENT) (?:print|exec) (?![(=.])|\b(?:xrange|raw_input|iter(?:items|keys|values)) \("
)


def is_standalone(language: str, line: str) -> bool:
    """Whether a tokenized function is. As in Ahmad et al., one with an idiom of Python 2 does not count."""
    if language == "java":
        return "static" in line.partition("{")[0].split()
    return line.startswith("def ") and not _METHOD.match(line) and not _PYTHON_2.search(line)


def standalone_functions(language: str, source: str) -> list[str] | None:
    """Returns a file's standalone functions, tokenized and without annotations, or None if it does not parse."""
    tree = trees.parse_valid(language, as_plain(language, source))
    if tree is None:
        return None
    functions = functions_of(language, tree.root_node)
    if language == "java":
        texts = [_without_annotations(each.node) for each in functions if is_static(each.node)]
    else:
        texts = [trees.text(each.node) for each in functions if each.is_member and not each.scopes]
    lines = map(LANGUAGES[language].syntax.tokenize, texts)
    return [line for line in lines if is_standalone(language, line)]


def _without_annotations(method: Node) -> str:
    modifiers, *rest = method.children
    return "\n".join([*(word.type for word in modifiers.children if not word.is_named), *map(trees.text, rest)])
