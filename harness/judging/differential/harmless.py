"""Changes to a function that provably change nothing, so that no test can be blamed for missing them."""

import re

from tree_sitter import Node

from harness.languages import trees

_ORDERINGS = ("<", "<=", ">", ">=")
_ASSIGNMENTS = ("assignment", "assignment_expression", "variable_declarator", "init_declarator")
_BLOCKS = ("block", "compound_statement")
_SUBSCRIPTS = ("subscript", "array_access", "subscript_expression")
_CHOICES = ("if_statement", "ternary_expression", "conditional_expression")
_PYTHON_SIZE = re.compile(
    r"\[+(?:\[?-?\w+\]\*(?:\w+|\([\w+-]+\))|[-\w]+\]?)?(?:\]?for\w+inx?range\([\w+*-]+\)\])*(?:\*(?:\w+|\([\w+*-]+\)))?"
)


def is_harmless(word: Node) -> bool:
    """Whether swapping this operator, or raising this number by one, leaves the function's behaviour as it is."""
    return _only_breaks_a_tie(word) or _only_enlarges_an_array(word) or _is_never_read(word)


def _only_breaks_a_tie(word: Node) -> bool:
    """As in `if (a > most) most = a` and `a > b ? a : b`, where both ways give the same when the two are equal."""
    if word.type not in _ORDERINGS or not word.parent or word.parent.child_count != 3:
        return False
    choice = next(
        each for each in trees.ancestors(word.parent) if not each.type.startswith(("parenthesized", "condition_"))
    )
    a, b = (_bare(word.parent.children[side]) for side in (0, 2))
    rest = [_bare(each).strip("{};()") for each in trees.elements(choice) if not _contains(each, word)]
    is_pure = not re.search(r"\+\+|--|\w\(", a + " " + b)
    return is_pure and choice.type in _CHOICES and rest in ([f"{a}={b}"], [f"{b}={a}"], [a, b], [b, a])


def _only_enlarges_an_array(word: Node) -> bool:
    """As in `new int[n + 1]`, if the array is only ever indexed from its start."""
    declaration = next((each for each in trees.ancestors(word) if each.type in (*_ASSIGNMENTS, "declaration")), None)
    if not trees.text(word).isdecimal() or not declaration or (word.prev_sibling and word.prev_sibling.type in "-/"):
        return False
    around = [each for each in trees.ancestors(word) if _contains(declaration, each)]
    sizes = [each for each in around if each.type in ("dimensions_expr", "array_declarator")]
    is_listed = _PYTHON_SIZE.fullmatch(_bare(declaration).partition("=")[2]) and declaration.type == "assignment"
    is_counted = around[0].type in ("argument_list", "binary_operator", "parenthesized_expression")
    if not sizes and not (is_listed and is_counted):
        return False
    name = next(
        trees.descendants(sizes[0] if sizes and sizes[0].type == "array_declarator" else declaration, "identifier")
    )
    return all(_is_indexed_or_filled(each) for each in _mentions(name) if each != name)


def _is_indexed_or_filled(mention: Node) -> bool:
    parent = mention.parent
    if parent and parent.type in _SUBSCRIPTS:
        return parent.children[0] == mention and not re.search(r"\[-|:", _bare(parent))
    calls = (_bare(each) for each in trees.ancestors(mention) if each.type in ("call_expression", "method_invocation"))
    return next(calls, "").startswith(("memset(", "Arrays.fill("))


def _is_never_read(word: Node) -> bool:
    """As in `int i = 0` if nothing reads `i`, or if it is set anew before the only statements that do."""
    assignment = next((each for each in trees.ancestors(word) if each.type in _ASSIGNMENTS), None)
    if (
        not assignment
        or not _is_plain(assignment)
        or any(trees.descendants(assignment, "call", "call_expression", "method_invocation"))
    ):
        return False
    name = assignment.children[0]
    others = [each for each in _mentions(name) if each != name]
    if all(each.parent and _is_plain(each.parent) and each.parent.children[0] == each for each in others):
        return True
    later = [each for each in others if each.start_byte > assignment.end_byte]
    is_repeated = any(each.type.startswith(("for", "while", "do", "enhanced")) for each in trees.ancestors(assignment))
    if is_repeated or not later or not (anew := later[0].parent) or not _is_plain(anew) or anew.children[0] != later[0]:
        return False
    statement = anew.parent if anew.parent and anew.parent.type == "expression_statement" else anew
    scope = statement.parent
    is_certain = scope and (
        scope.type in _BLOCKS or (scope.type == "for_statement" and trees.elements(scope)[0] == anew)
    )
    return bool(
        scope and is_certain and all(_contains(scope, each) and not _contains(anew, each) for each in later[1:])
    )


def _is_plain(node: Node) -> bool:
    """Whether it is `name = value`."""
    return node.type in _ASSIGNMENTS and [each.type for each in node.children[:2]] == ["identifier", "="]


def _mentions(name: Node) -> list[Node]:
    *_, root = trees.ancestors(name)
    return [each for each in trees.descendants(root, "identifier") if each.text == name.text]


def _contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def _bare(node: Node) -> str:
    return "".join(trees.text(node).split())
