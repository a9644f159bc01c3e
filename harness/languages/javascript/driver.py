"""JavaScript's driver is `runtime/calls.js`, which every program has as `harness`."""

import json
import re

from tree_sitter import Node

from harness.languages import calls, trees
from harness.languages.entry import ENTRY_NAME, Entry
from harness.languages.javascript import syntax
from harness.languages.tracing import Tracer, joined, varies

encode = calls.as_json

_WRITTEN = ("update_expression", "unary_expression", "array_pattern")


def program(code: str, entry: Entry, prelude: str = "", traced: bool = False) -> str:
    """The code does not say whether it wants a Map or an object, but how it uses a parameter does."""
    callee = entry.among(syntax.callees(code))
    function = (
        syntax.reference(callee) if callee else next(iter(re.findall(r"\b(?:function|const) +(\w+)", code)), ENTRY_NAME)
    )
    names = "|".join(re.escape(each.name) for each in callee.parameters) if callee else ""
    wants_objects = bool(re.search(rf"Object\.\w+\((?:{names})\)|\bin (?:{names})\b|\b(?:{names})\[", code))
    script = syntax.as_script(syntax.without_examples(code))
    prelude += 'const crypto = require("crypto"); ' if "crypto." in code else ""
    defined = f"(() => {{ {script}\nreturn {function}; }})()"
    return f"{prelude}harness.run({defined}, {calls.STEPS}, {json.dumps(wants_objects)});"


def variants(code: str) -> list[tuple[str, str | None]]:
    return []


def constant(name: str, value: float) -> str:
    return f"const {name} = {value}; "


class JavaScriptTracer(Tracer):
    """It also notes what only this language lets pass: reading past an end, and integers that outgrow 32 bits."""

    STEP = "harness.step();"
    BRANCH = "harness.branch({number}, ({condition}))"
    COMPARISON = "(harness.left({number}, {left}) {operator} harness.right({number}, {right}))"
    REPEATED = (
        "for_statement",
        "for_in_statement",
        "while_statement",
        "do_statement",
        "function_declaration",
        "method_definition",
    )
    UNTOUCHED = ("formal_parameters", "regex")

    def is_condition(self, node: Node, parent: Node) -> bool:
        return node.type != "empty_statement" and super().is_condition(node, parent)

    def checked(self, node: Node, parts: list[str]) -> str | None:
        operator, parent = trees.field(node, "operator"), node.parent
        if node.type in ("binary_expression", "augmented_assignment_expression") and operator.rstrip("=") in (
            "+",
            "-",
            "*",
            "**",
            "/",
        ):
            return f"harness.value({joined(node, parts)})" if varies(node) else None
        if node.type == "call_expression" and not trees.text(node).startswith("super"):
            return (
                f"harness.value({joined(node, parts)})"
                if parent and parent.type != "new_expression" and "?." not in trees.text(parent)
                else None
            )
        if node.type == "subscript_expression" and len(parts) == 4 and parent and parent.type not in _WRITTEN:
            is_read = (
                node not in (parent.child_by_field_name("left"), parent.child_by_field_name("function"))
                or parent.type == "binary_expression"
            )
            return f"harness.item({parts[0]}, {parts[2]})" if is_read else None
        return None


TRACER = JavaScriptTracer
