"""Java's expressions. Each method is named after the kind of syntax node that it translates."""

import ast
import re
from collections.abc import Sequence

from tree_sitter import Node

from harness.languages.trees import elements, field, text
from harness_baselines.rules import library
from harness_baselines.rules import values as v
from harness_baselines.rules.values import Unsupported, Value, safe_name, type_name, zero

_PRECEDENCE = {"||": v.OR, "&&": v.AND, "|": v.BIT_OR, "^": v.BIT_XOR, "&": v.BIT_AND, "+": v.SUM, "-": v.SUM}
_PRECEDENCE |= dict.fromkeys(["<<", ">>", ">>>"], v.SHIFT) | dict.fromkeys("*/%", v.PRODUCT)
_SPELLING = {"||": "or", "&&": "and", ">>>": ">>"}
_LITERALS = {
    "true": Value("True", "boolean"),
    "false": Value("False", "boolean"),
    "null_literal": Value("None", "null"),
}
_EMPTY = dict.fromkeys(["List", "Stack", "Queue", "PriorityQueue", "StringBuilder"], "list")
_EMPTY |= {"Set": "set", "TreeSet": "set", "Map": "dict", "TreeMap": "dict"}


def part(node: Node, name: str) -> Node:
    found = node.child_by_field_name(name)
    assert found, name
    return found


def binary(left: Value, operator: str, right: Value) -> Value:
    """Division and remainder are Python's, which differ from Java's for negative numbers."""
    types, precedence = (left.type, right.type), _PRECEDENCE.get(operator, v.COMPARISON)
    if operator == "+" and "String" in types:
        left, right, type = left.as_text(), right.as_text(), "String"
    elif precedence == v.COMPARISON:
        if "null" in types:
            operator = "is" if operator == "==" else "is not"
        elif types != ("char", "char"):
            left, right = left.as_number(), right.as_number()
        return Value(f"{left.at(precedence + 1)} {operator} {right.at(precedence + 1)}", "boolean", precedence)
    else:
        left, right = left.as_number(), right.as_number()
        type = "boolean" if precedence <= v.AND or "boolean" in types else library.common_type([left, right])
    operator = "//" if operator == "/" and type != "double" else _SPELLING.get(operator, operator)
    return Value(f"{left.at(precedence)} {operator} {right.at(precedence + 1)}", type, precedence)


class Expressions:
    def __init__(self, methods: Sequence[Node]) -> None:
        self.types: dict[str, str] = {}
        self.methods = {field(method, "name"): method for method in methods}

    def value(self, node: Node, wanted: str = "") -> Value:
        if node.type == "array_initializer":
            return Value(f"[{', '.join(self.value(item, wanted[:-2]).code for item in elements(node))}]", wanted)
        if node.type in _LITERALS:
            return _LITERALS[node.type]
        rule = getattr(self, "_" + re.sub(r"^\w+_(?=(integer|point)_literal)", "", node.type), None)
        if rule is None:
            raise Unsupported(node.type.replace("_", " "))
        return rule(node).converted(wanted)

    def variable(self, name: str) -> Value:
        """In Java, unlike Python, a variable may share its name with a method."""
        return Value(safe_name(name) + ("_" if name in self.methods else ""), self.types.get(name, ""))

    def assigned(self, node: Node) -> tuple[Node, Value]:
        """The target of an assignment, an increment or a decrement, and its new value."""
        if node.type == "update_expression":
            target, operator, operand = (
                elements(node)[0],
                "+" if "++" in [each.type for each in node.children] else "-",
                Value("1", "int"),
            )
        else:
            target, operator = part(node, "left"), field(node, "operator")[:-1]
            operand = self.value(part(node, "right"))
        while target.type == "parenthesized_expression":
            target = elements(target)[0]
        old = self.value(target)
        return target, (binary(old, operator, operand) if operator else operand).converted(old.type)

    def _assignment_expression(self, node: Node) -> Value:
        target, new = self.assigned(node)
        if target.type != "array_access":
            return Value(f"({self.value(target).code} := {new.code})", new.type)
        array, index = self.value(part(target, "array")), self.value(part(target, "index"), "int")
        return Value(f"_store({array.code}, {index.code}, {new.code})", new.type)

    def _update_expression(self, node: Node) -> Value:
        new, last = self._assignment_expression(node), node.children[-1].type
        return (
            binary(new, "-" if last == "++" else "+", Value("1", "int")).converted(new.type)
            if last in ("++", "--")
            else new
        )

    def _identifier(self, node: Node) -> Value:
        return self.variable(text(node))

    def _integer_literal(self, node: Node) -> Value:
        return Value(re.sub(r"^0(?=\d)", "0o", text(node).rstrip("lL")), "int")

    def _point_literal(self, node: Node) -> Value:
        digits = text(node).rstrip("fFdD")
        return Value(digits + (".0" if digits.isdigit() else ""), "double")

    def _string_literal(self, node: Node) -> Value:
        try:
            return Value(repr(ast.literal_eval(text(node))), "String")
        except SyntaxError:
            raise Unsupported("this literal") from None

    def _character_literal(self, node: Node) -> Value:
        return self._string_literal(node)._replace(type="char")

    def _parenthesized_expression(self, node: Node) -> Value:
        return self.value(elements(node)[0])

    def _binary_expression(self, node: Node) -> Value:
        return binary(self.value(part(node, "left")), field(node, "operator"), self.value(part(node, "right")))

    def _unary_expression(self, node: Node) -> Value:
        operator, operand = field(node, "operator"), self.value(part(node, "operand")).as_number()
        if operator == "!":
            return Value(f"not {operand.at(v.NOT)}", "boolean", v.NOT)
        return Value(operator + operand.at(v.UNARY), operand.type, v.UNARY)

    def _ternary_expression(self, node: Node) -> Value:
        condition, *sides = (self.value(part(node, name)) for name in ("condition", "consequence", "alternative"))
        type = sides[0].type if sides[0].type == sides[1].type else library.common_type(sides) or sides[0].type
        yes, no = (side.converted(type) for side in sides)
        return Value(f"{yes.at(v.OR)} if {condition.at(v.OR)} else {no.code}", type, v.CONDITIONAL)

    def _cast_expression(self, node: Node) -> Value:
        return self.value(part(node, "value"), type_name(field(node, "type")))

    def _array_access(self, node: Node) -> Value:
        array = self.value(part(node, "array"))
        return Value(f"{array.at(v.ATOM)}[{self.value(part(node, 'index'), 'int').code}]", array.item_types[0])

    def _field_access(self, node: Node) -> Value:
        owner, name = part(node, "object"), field(node, "field")
        if constant := library.CONSTANTS.get(f"{type_name(text(owner))}.{name}"):
            return constant
        value = self.value(owner)
        return (
            Value(f"len({value.code})", "int") if name == "length" else Value(f"{value.at(v.ATOM)}.{safe_name(name)}")
        )

    def _method_invocation(self, node: Node) -> Value:
        name, owner = field(node, "name"), node.child_by_field_name("object")
        arguments = [self.value(each) for each in elements(part(node, "arguments"))]
        if owner:
            named = type_name(text(owner)) if re.fullmatch(r"[\w. ]+", text(owner)) else ""
            return library.call(
                named if named in library.CLASSES and text(owner) not in self.types else self.value(owner),
                name,
                arguments,
            )
        if name in ("min", "max", "abs", "pow") and name not in self.methods:
            return Value(f"{name}({', '.join(each.code for each in arguments)})", library.common_type(arguments))
        method = self.methods.get(name)
        wanted = [declared_type(each) for each in elements(part(method, "parameters"))] if method else []
        given = (
            each.converted(type).code for each, type in zip(arguments, wanted + [""] * len(arguments), strict=False)
        )
        return Value(f"{safe_name(name)}({', '.join(given)})", type_name(field(method, "type")) if method else "")

    def _array_creation_expression(self, node: Node) -> Value:
        base, sizes = type_name(field(node, "type")), [each for each in node.children if each.type == "dimensions_expr"]
        unsized = "".join(type_name(text(each)) for each in node.children if each.type == "dimensions")
        if items := node.child_by_field_name("value"):
            return self.value(items, base + unsized)
        *outer, last = (self.value(elements(size)[0], "int") for size in sizes)
        code = f"[{zero(base + unsized)}] * {last.at(v.UNARY)}"
        for size in reversed(outer):
            code = f"[{code} for _ in range({size.code})]"
        return Value(code, base + "[]" * len(sizes) + unsized, v.ATOM if outer else v.PRODUCT)

    def _object_creation_expression(self, node: Node) -> Value:
        made, arguments = (
            Value("", type_name(field(node, "type"))),
            [self.value(each) for each in elements(part(node, "arguments"))],
        )
        contents = [each for each in arguments if each.type not in v.INTEGERS]  # A number is only a capacity.
        if node.children[-1].type == "class_body" or any(each.type == "reversed" for each in contents):
            raise Unsupported("a comparator or an anonymous class")
        if made.kind in _EMPTY:
            constructor = "sorted" if contents and made.kind == "PriorityQueue" else _EMPTY[made.kind]
            return made._replace(code=f"{constructor}({''.join(each.code for each in contents[:1])})")
        if made.kind == "String" and len(arguments) < 2:
            return arguments[0].as_text() if arguments else Value("''", "String")
        if made.kind in (*v.INTEGERS, *v.FLOATS, "char") and len(contents := arguments) == 1:
            return library.call(made.kind, "valueOf", contents).converted(made.kind)
        return made._replace(
            code=f"{'' if made.kind == 'Pair' else safe_name(made.kind)}({', '.join(each.code for each in arguments)})"
        )


def declared_type(declaration: Node, declarator: Node | None = None) -> str:
    """`int a[]` and `int[] a` are both `int[]`."""
    return type_name(field(declaration, "type") + field(declarator or declaration, "dimensions"))
