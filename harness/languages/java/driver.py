"""Java's driver is `Calls.java`, and its checks are `Checked.java`."""

import re
from collections.abc import Collection, Sequence

from tree_sitter import Node

from harness.languages import trees
from harness.languages.encoding import MARKER, STEPS, Arguments, counting, literals
from harness.languages.java import syntax

REPEATS = 1

_IMPORTED = ("java.util.*", "java.util.stream.*", "java.math.*", "javafx.util.Pair")
_IMPORTS = "".join(f"import {name}; " for name in _IMPORTED)
_OPERATORS = {"+": "+", "-": "-", "*": "*", "/": "/", "%": "%", "<<": "<", ">>>": ">"}
_BITS = {"int": 31, "long": 63, "short": 15, "byte": 7, "char": 16}
_SIDE_EFFECTS = ("update_expression", "assignment_expression", "method_invocation")


def program(code: str, names: Collection[str], inputs: Sequence[Arguments], checked: bool, prelude: str = "") -> str:
    placed = syntax.place(_checked(code) if checked else code, names, len(inputs[0]))
    owner, _, name = re.sub(r"^new |\(\)", "", placed.call).rpartition(".")
    run = f'harness.Calls.run({owner}.class, "{name}", "{MARKER}", {STEPS}, {", ".join(literals(inputs))});'
    main = f"public static void main(String[] arguments) throws Exception {{ {run} }}"
    return f"{_IMPORTS}{prelude}{placed.imports}class TestScript {{ static {placed.declaration}\n{main} }}"


def variants(code: str) -> list[str]:
    found = [re.sub(r"\bfloat\b", "double", code)]
    if re.search(r"\bfor ?\([^;]*:|[iI]terator|entrySet|keySet|values|toArray", code):
        found.append(re.sub(r"\bHash(Map|Set)\b", r"LinkedHash\1", code))
        descending = re.sub(r"(new Hash(?:Map|Set)[^(]*\()\)", r"\1Collections.reverseOrder())", code)
        found += [re.sub(r"\bHash(Map|Set)\b", r"Tree\1", each) for each in (code, descending)]
    return [each for each in found if each != code]


def _checked(code: str) -> str:
    """`a * b` becomes `of(a, '*', b)`, and `x += b` becomes `x += op(x, '+', b)`. Overloads do the typing."""
    counted = trees.edited(code, counting(trees.parse("java", code).root_node, "harness.Checked.step()"))
    return _rewritten(trees.parse("java", counted).root_node)


def _rewritten(node: Node) -> str:
    if not node.children or node.type.endswith("literal"):
        return trees.text(node)
    parts, operator = list(map(_rewritten, node.children)), trees.field(node, "operator")
    if node.type == "binary_expression" and operator in _OPERATORS and _varies(node):
        return f"harness.Checked.of({parts[0]}, '{_OPERATORS[operator]}', {parts[-1]})"
    if (
        node.type == "assignment_expression"
        and operator[:-1] in _OPERATORS
        and not any(trees.descendants(node.children[0], *_SIDE_EFFECTS))
    ):
        return f"{parts[0]} {operator} harness.Checked.op({parts[0]}, '{_OPERATORS[operator[:-1]]}', {parts[-1]})"
    if node.type == "cast_expression" and (bits := _BITS.get(trees.field(node, "type"))) and _varies(node):
        parts[-1] = f"harness.Checked.cast({parts[-1]}, {bits})"
    return " ".join(parts)


def _varies(node: Node) -> bool:
    """A constant expression must stay one, to be a case label or to be assigned to a char."""
    return any(trees.descendants(node, "identifier"))
