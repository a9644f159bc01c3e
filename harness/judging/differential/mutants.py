"""Small, plausible slips in a function."""

import random
from typing import NamedTuple

from harness.judging.differential.harmless import is_harmless
from harness.languages import trees

_SWAPS = [("<", "<="), (">", ">="), ("==", "!="), ("+", "-"), ("+=", "-="), ("&&", "||"), ("and", "or"), ("min", "max")]
_SWAPS += [("true", "false"), ("True", "False")]
_OTHER = {**dict(_SWAPS), **{second: first for first, second in _SWAPS}, "*": "+", "//": "/", "%": "/", "/": "*"}
_NOT_OPERATIONS = ("string", "literal", "type_arguments", "template_argument_list", "parameters", "declarator")


class Mutant(NamedTuple):
    code: str
    change: str
    """The line as it is now, with the new word marked."""
    harmless: bool
    """Whether it provably behaves like the original."""


def mutants(language: str, code: str, count: int) -> list[Mutant]:
    """Returns copies of the code with one operator or number changed, always the same ones."""
    edits, stack = [], [trees.parse(language, code).root_node]
    while stack:
        node = stack.pop()
        word = "" if node.children else trees.text(node)
        is_call = word not in ("min", "max") or (node.next_sibling and trees.text(node.next_sibling).startswith("("))
        if word.isdecimal() or (word in _OTHER and is_call):
            edits.append((node, _OTHER.get(word) or str(int(word) + 1)))
        elif not node.type.endswith(_NOT_OPERATIONS) or node.type.endswith(("variable_declarator", "init_declarator")):
            stack += node.children
    return [_mutant(code, *edit) for edit in random.Random(code).sample(edits, min(count, len(edits)))]


def _mutant(code: str, node: trees.Node, word: str) -> Mutant:
    marked = trees.edited(code, [(node.start_byte, node.end_byte, f"«{word}»")])
    line = marked.split("\n")[node.start_point[0]].strip()
    return Mutant(marked.replace(f"«{word}»", word), line, is_harmless(node))
