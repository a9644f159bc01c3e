"""Rewrites a source so that each call reports its branches and comparisons, and stops after too many steps."""

from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from harness.languages import trees
from harness.languages.entry import Callee, names_in

_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "===", "!==")
_LOGICAL = ("&&", "||", "and", "or")
_GROUPS = ("parenthesized_expression", "condition_clause", "expression_statement")
_VALUES = ("identifier", "field_identifier", "property_identifier", "this", "self")


def reached(entry: Callee, callees: Sequence[Callee]) -> list[Callee]:
    """Returns the function, and all that it names, directly or through others."""
    found = [entry]
    for callee in found:
        names = names_in(callee.node)
        found += [each for each in callees if each.name in names and each not in found]
    return found


def varies(node: Node) -> bool:
    """Whether it is no constant expression. A constant must stay one, to be a case label or to end no loop."""
    return any(trees.descendants(node, *_VALUES))


class Tracer:
    """A language's subclass has the code of its probes, and checks its own arithmetic."""

    STEP: ClassVar[str]
    """A statement."""
    BRANCH: ClassVar[str]
    """An expression of `number` and `condition`, with the value of the condition."""
    COMPARISON: ClassVar[str]
    """An expression of `number`, `left`, `operator` and `right`, with the value of the comparison."""
    REPEATED: ClassVar[tuple[str, ...]]
    """The loops and functions, whose bodies each take a step."""
    UNTOUCHED: ClassVar[tuple[str, ...]] = ()
    """Nodes that are left as they are, with all that is in them."""
    BINDING: ClassVar[tuple[str, ...]] = ()
    """Nodes that declare a name inside a condition, which then cannot be wrapped."""

    def __init__(self, probes: bool) -> None:
        """Without `probes`, there are only the steps and the checks, which compile where a probe may not."""
        self.probes = probes
        self.conditions = self._comparisons = 0

    def traced(self, code: str, functions: Sequence[Callee]) -> str:
        """Returns the code with these of its functions rewritten."""
        nodes = [each.node for each in functions]
        return trees.edited(code, [(node.start_byte, node.end_byte, self._rewritten(node)) for node in nodes])

    def checked(self, node: Node, parts: list[str]) -> str | None:
        """Returns a node's new text, if it has one. `parts` are its children's, and may be changed instead."""
        return None

    def is_condition(self, node: Node, parent: Node) -> bool:
        return parent.child_by_field_name("condition") == node

    def comparison(self, number: int, left: str, operator: str, right: str) -> str:
        return self.COMPARISON.format(number=number, left=left, operator=operator, right=right)

    def _rewritten(self, node: Node, parent: Node | None = None, is_condition: bool = False) -> str:
        if node.type in self.UNTOUCHED or node.type.endswith(("string_literal", "string", "comment")):
            return trees.text(node)
        is_condition = is_condition or bool(parent and self.is_condition(node, parent))
        children = node.children
        operator = children[1].type if len(children) == 3 else ""
        passes_on = operator in _LOGICAL or (is_condition and node.type in _GROUPS)
        parts = [self._rewritten(child, node, passes_on and child.is_named) for child in children]
        if node.type in self.REPEATED and (body := node.child_by_field_name("body")):
            place = children.index(body)
            parts[place] = self._stepped(parts[place])
        is_comparison = operator in _COMPARISONS and node.type.startswith(("binary", "comparison"))
        if self.probes and is_comparison and varies(node):
            text = self.comparison(self._comparisons, parts[0], operator, parts[2])
            self._comparisons += 1
        else:
            text = self.checked(node, parts) or joined(node, parts)
        is_probed = self.probes and is_condition and not passes_on and varies(node)
        if is_probed and not any(trees.descendants(node, *self.BINDING)):
            text = self.BRANCH.format(number=self.conditions, condition=text)
            self.conditions += 1
        return text

    def _stepped(self, body: str) -> str:
        return f"{{ {self.STEP} {body[1:]}" if body.startswith("{") else f"{{ {self.STEP} {body} }}"


def joined(node: Node, parts: Sequence[str]) -> str:
    """Returns a node's text, with these in the places of its children."""
    start = node.start_byte
    edits = zip(node.children, parts, strict=True)
    return trees.edited(trees.text(node), [(at.start_byte - start, at.end_byte - start, new) for at, new in edits])
