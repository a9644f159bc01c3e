"""The `codebleu` package's data-flow edges, found on an outline of the syntax tree.

The package walks every node several times, and doubles that for each loop around it. Most nodes are punctuation,
keywords or mere groups, which it only passes through, so the outline leaves them out.
"""

from collections.abc import Hashable, Iterable, Sequence
from types import SimpleNamespace

from codebleu import dataflow_match
from codebleu.parser import DFG
from tree_sitter import Node

from harness.languages import LANGUAGES

LOOPS = frozenset(["for_statement", "enhanced_for_statement", "for_each_statement", "while_statement"])
LOOPS |= {"for_expression", "while_expression"}
_LITERALS = frozenset(["string_literal", "string", "character_literal"])
# The package has rules for these nodes, which look at their children.
# With tuple assignment, they pair off the grandchildren too.
_PAIRED = frozenset(["assignment", "augmented_assignment", "for_statement"])
_RULED = LOOPS | _PAIRED | {"if_statement", "for_in_clause", "default_parameter", "variable_declarator"}
_RULED |= {"assignment_expression", "update_expression", "postfix_unary_expression"}


class _OrderedSet(dict[Hashable, None]):
    def __init__(self, items: Iterable[Hashable] = ()) -> None:
        super().__init__(dict.fromkeys(items))

    def add(self, item: Hashable) -> None:
        self[item] = None


# The package lists a variable's parents in a set's order, which changes with PYTHONHASHSEED and changes the score.
DFG.set, dataflow_match.set = dict.fromkeys, _OrderedSet


def edges(language: str, line: str, root: Node) -> list[Hashable]:
    """Returns the edges of one line of code, with the variables numbered."""
    own = LANGUAGES[language]  # The outline knows the package's rules for TransCoder's languages only.
    tree = SimpleNamespace(root_node=_Outline(root, line, own.has_tuple_assignment) if own.has_token_line else root)
    parser = SimpleNamespace(parse=lambda _: tree)
    found = dataflow_match.get_data_flow(line, [parser, dataflow_match.dfg_function[language]])
    return [(name, relation, *parents) for name, relation, parents in dataflow_match.normalize_dataflow(found)]


class _Outline:
    """As much of a `Node` as the package reads."""

    __slots__ = ("_node", "children", "end_point", "start_point", "type")

    def __init__(self, node: Node, line: str, pairs_off: bool, whole: bool = False) -> None:
        self._node, self.type = node, (kind := node.type)
        if not node.child_count or kind in _LITERALS:
            self.children: Sequence[_Outline] = ()
            self.start_point, self.end_point = (0, node.start_byte), (0, node.end_byte)
        elif whole or kind in _RULED or not (parts := _parts(node, line, pairs_off, [])):
            self.children = [_Outline(child, line, pairs_off, pairs_off and kind in _PAIRED) for child in node.children]
        else:
            self.children = parts

    def child_by_field_name(self, name: str) -> "_Outline | None":
        wanted = self._node.child_by_field_name(name)
        for child in self.children:
            if child._node == wanted:
                return child
        return None


def _parts(node: Node, line: str, pairs_off: bool, parts: list[_Outline]) -> list[_Outline]:
    for child in node.children:
        kind = child.type
        if not child.child_count:
            if kind != line[child.start_byte : child.end_byte]:
                parts.append(_Outline(child, line, pairs_off))
        elif (
            kind in _RULED
            or kind in _LITERALS
            or (pairs_off and any(c.type == "for_in_clause" for c in child.children))
        ):
            parts.append(_Outline(child, line, pairs_off))
        else:
            _parts(child, line, pairs_off, parts)
    return parts
