"""Java's driver is `Calls.java`. A source's probes are in `Trace.java`, and its arithmetic is `Checked.java`'s."""

import json
import re
from collections.abc import Sequence

from tree_sitter import Node

from harness.languages import calls, trees
from harness.languages.entry import Callee, Entry
from harness.languages.java import syntax
from harness.languages.tracing import Tracer, varies

encode = calls.as_words

_IMPORTED = ("java.util.*", "java.util.function.*", "java.util.stream.*", "java.math.*", "javafx.util.Pair")
IMPORTS = "".join(f"import {name}; " for name in _IMPORTED)
_OPERATORS = {"+": "+", "-": "-", "*": "*", "/": "/", "%": "%", "<<": "<", ">>>": ">"}
_BITS = {"int": 31, "long": 63, "short": 15, "byte": 7, "char": 16}
_SIDE_EFFECTS = ("update_expression", "assignment_expression", "method_invocation")


def program(code: str, entry: Entry, prelude: str = "", traced: bool = False) -> str:
    placed = syntax.place(code, entry)
    owner, _, name = re.sub(r"^new |\(\)", "", placed.call).rpartition(".")
    declared = json.dumps(erased(placed.entry) if placed.entry else "")
    return with_main(placed, f'harness.Calls.run({owner}.class, "{name}", {declared}, {calls.STEPS});', prelude)


def erased(method: Callee) -> str:
    """Returns the simple names of its parameters' classes."""
    return " ".join(re.sub(r"<.*>|\w+\.", "", each.declared) for each in method.parameters)


def with_main(placed: syntax.Placed, statement: str, prelude: str) -> str:
    """A prelude may have imports and static members."""
    main = f"public static void main(String[] arguments) throws Exception {{ {statement} }}"
    imports, members = "".join(re.findall(r"import .*?;", prelude)), re.sub(r"import .*?;", "", prelude)
    return f"{IMPORTS}{imports}{placed.imports}class TestScript {{ {members} static {placed.declaration}\n{main} }}"


def variants(code: str) -> list[tuple[str, str | None]]:
    found: list[tuple[str, str | None]] = [(re.sub(r"\bfloat\b", "double", code), "rounding")]
    if re.search(r"\bfor ?\([^;]*:|[iI]terator|entrySet|keySet|values|toArray", code):
        descending = re.sub(r"(new Hash(?:Map|Set)[^(]*\()\)", r"\1Collections.reverseOrder())", code)
        found += [(re.sub(r"\bHash(Map|Set)(?=\s*[<(])", r"Tree\1", each), None) for each in (code, descending)]
    return [(changed, event) for changed, event in found if changed != code]


def constant(name: str, value: float) -> str:
    return f"static final {'int' if isinstance(value, int) else 'double'} {name} = {value}; "


class JavaTracer(Tracer):
    """`a * b` becomes `of(a, '*', b)`, and `x += b` becomes `x += op(x, '+', b)`. Overloads do the typing."""

    STEP = "harness.Trace.step();"
    BRANCH = "harness.Trace.branch({number}, {condition})"
    COMPARISON = "(harness.Trace.left({number}, {left}) {operator} harness.Trace.right({number}, {right}))"
    REPEATED = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement", "method_declaration")
    UNTOUCHED = ("switch_label", "modifiers", "explicit_constructor_invocation")
    BINDING = ("instanceof_expression",)

    def traced(self, code: str, functions: Sequence[Callee]) -> str:
        return super().traced(syntax.OPENING + code, functions).removeprefix(syntax.OPENING)

    def is_condition(self, node: Node, parent: Node) -> bool:
        return parent.type != "switch_expression" and super().is_condition(node, parent)

    def checked(self, node: Node, parts: list[str]) -> str | None:
        operator = trees.field(node, "operator")
        if node.type == "binary_expression" and operator in _OPERATORS and varies(node):
            return f"harness.Checked.of({parts[0]}, '{_OPERATORS[operator]}', {parts[-1]})"
        if node.type == "assignment_expression" and operator[:-1] in _OPERATORS:
            if not any(trees.descendants(node.children[0], *_SIDE_EFFECTS)):
                parts[-1] = f"harness.Checked.op({parts[0]}, '{_OPERATORS[operator[:-1]]}', {parts[-1]})"
        elif node.type == "cast_expression" and (bits := _BITS.get(trees.field(node, "type"))) and varies(node):
            parts[-1] = f"harness.Checked.cast({parts[-1]}, {bits})"
        elif node.type == "dimensions_expr":
            parts[-2] = f"harness.Trace.size({parts[-2]})"
        return None


TRACER = JavaTracer
