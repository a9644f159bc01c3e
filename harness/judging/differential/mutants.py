"""Small, plausible slips in a function."""

import random

from harness.languages import trees

_SWAPS = [("<", "<="), (">", ">="), ("==", "!="), ("+", "-"), ("+=", "-="), ("&&", "||"), ("and", "or"), ("min", "max")]
_SWAPS += [("true", "false"), ("True", "False")]
_OTHER = {**dict(_SWAPS), **{second: first for first, second in _SWAPS}, "*": "+", "//": "/", "%": "/", "/": "*"}
_NOT_OPERATIONS = ("string", "literal", "type_arguments", "template_argument_list", "parameters", "declarator")


def mutants(language: str, code: str, count: int) -> list[str]:
    """Returns copies of the code with one operator or number changed, always the same ones."""
    edits, stack = [], [trees.parse(language, code).root_node]
    while stack:
        node = stack.pop()
        word = "" if node.children else trees.text(node)
        is_call = word not in ("min", "max") or (node.next_sibling and trees.text(node.next_sibling).startswith("("))
        if word.isdecimal() or (word in _OTHER and is_call):
            edits.append((node.start_byte, node.end_byte, _OTHER.get(word) or str(int(word) + 1)))
        elif not node.type.endswith(_NOT_OPERATIONS) or node.type.endswith(("variable_declarator", "init_declarator")):
            stack += node.children
    return [trees.edited(code, [edit]) for edit in random.Random(code).sample(edits, min(count, len(edits)))]
