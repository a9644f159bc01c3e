"""Go's driver is the package in `runtime/harness`."""

import json
import re

from tree_sitter import Node

from harness.languages import calls, trees
from harness.languages.entry import ENTRY_NAME, Entry
from harness.languages.go import syntax
from harness.languages.tracing import Tracer, joined, varies
from harness.languages.types import Type

encode = calls.as_words

_NATURAL = {"float": "float64", "char": "rune", "string": "string", "bool": "bool"}


def program(code: str, entry: Entry, prelude: str = "", traced: bool = False) -> str:
    callee = entry.among(syntax.callees(code))
    function = callee.name if callee else next(iter(re.findall(r"\bfunc +(\w+)", code)), ENTRY_NAME)
    results = trees.field(callee.node, "result") if callee else ""
    if callee and (generic := callee.node.child_by_field_name("type_parameters")):
        count = sum(len(each.children_by_field_name("name")) for each in trees.elements(generic))
        function += f"[{', '.join([_spelled(next(iter(entry.types or ()), None))] * count)}]"
    main = (
        f"func main() {{ harness.Run({function}, {calls.STEPS}, {json.dumps(bool(re.search('byte|rune', results)))}) }}"
    )
    own = "".join(line for line in prelude.splitlines(keepends=True) if not _redefines(code, line))
    return syntax.packaged(syntax.without_main(code), f"{own}\n{main}", ("harness",))


def _redefines(code: str, line: str) -> bool:
    name = re.match(r"const (\w+)", line)
    return bool(name and re.search(rf"^(?:(?:const|var|func) |\s*)\b{name[1]}\b(?: \w+)? *[=(]", code, re.MULTILINE))


def _spelled(type: Type | None) -> str:
    """Returns the type that a type parameter most likely stands for."""
    return _NATURAL.get(type.base.kind, "int") if type else "int"


def variants(code: str) -> list[tuple[str, str | None]]:
    """A map's order changes at each run by itself."""
    return [(code.replace("float32", "float64"), "rounding")] if "float32" in code else []


def constant(name: str, value: float) -> str:
    return f"const {name} = {value}\n"


class GoTracer(Tracer):
    STEP = "harness.Step();"
    BRANCH = "harness.Branch({number}, {condition})"
    COMPARISON = 'harness.Compare({number}, {left}, "{operator}", {right})'
    REPEATED = ("for_statement", "function_declaration", "method_declaration", "func_literal")
    UNTOUCHED = ("const_declaration", "array_type", "parameter_list")

    def is_condition(self, node: Node, parent: Node) -> bool:
        is_bare = parent.type == "for_statement" and node.is_named and not node.type.endswith(("clause", "block"))
        return is_bare or super().is_condition(node, parent)

    def comparison(self, number: int, left: str, operator: str, right: str) -> str:
        if "nil" in (left, right):
            return f"{left} {operator} {right}"
        if operator in ("==", "!="):
            return f"{'!' if operator == '!=' else ''}harness.Equal({number}, {left}, {right})"
        return super().comparison(number, left, operator, right)

    def checked(self, node: Node, parts: list[str]) -> str | None:
        """An `int` has 64 bits here, and so can grow past what other languages' hold."""
        operator = trees.field(node, "operator")
        if not self.probes:
            return None
        if node.type == "binary_expression" and operator in ("+", "-", "*", "<<") and varies(node.children[0]):
            return f"harness.Value({joined(node, parts)})"
        if node.type == "assignment_statement" and operator in ("+=", "-=", "*=", "<<="):
            is_pure = not any(trees.descendants(node.children[0], "call_expression"))
            return f"{parts[0]} = harness.Value({parts[0]} {operator[:-1]} ({parts[2]}))" if is_pure else None
        if (
            node.type == "argument_list"
            and node.parent
            and trees.field(node.parent, "function") == "make"
            and len(parts) > 4
        ):
            parts[3] = f"harness.Size(int({parts[3]}))"
        return None


TRACER = GoTracer
