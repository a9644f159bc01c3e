"""Java's statements. Each method is named after the kind of syntax node that it translates."""

from collections.abc import Iterable, Sequence

from tree_sitter import Node

from harness.languages.trees import descendants, elements, field, text
from harness_baselines.rules import values as v
from harness_baselines.rules.expressions import Expressions, binary, declared_type, part
from harness_baselines.rules.values import Unsupported, Value, safe_name, type_name

Lines = list[str]
_CHANGES = ("assignment_expression", "update_expression")
_JUMPS = ("break_statement", "continue_statement", "return_statement", "throw_statement")
_SWITCH = ["a switch"]


class Method:
    def __init__(self, node: Node, methods: Sequence[Node]) -> None:
        self.node, self.expressions = node, Expressions(methods)
        self.value = self.expressions.value
        self.loops: list[Lines] = []
        """For each enclosing loop, what must run before a `continue`."""

    def lines(self) -> Lines:
        parameters = elements(part(self.node, "parameters"))
        if any(each.type != "formal_parameter" for each in parameters) or not self.node.child_by_field_name("body"):
            raise Unsupported("a method with variable arguments or no body")
        names = [self.declare(field(each, "name"), declared_type(each)) for each in parameters]
        return suite(
            f"def {safe_name(field(self.node, 'name'))}({', '.join(names)})", self.run(part(self.node, "body"))
        )

    def declare(self, name: str, type: str) -> str:
        self.expressions.types[name] = type
        return self.expressions.variable(name).code

    def run(self, node: Node) -> Lines:
        if node.type == ";":
            return []
        rule = getattr(self, f"_{node.type}", None)
        if rule is None and node.type.endswith(("statement", "declaration")):
            raise Unsupported(node.type.replace("_", " "))
        return rule(node) if rule else [self.value(node).code]

    def run_all(self, nodes: Iterable[Node]) -> Lines:
        return [line for node in nodes for line in self.run(node)]

    def body(self, loop: Node, before_continue: Lines) -> Lines:
        self.loops.append(before_continue)
        return self.run(part(loop, "body")) + self.loops.pop()

    def _block(self, node: Node) -> Lines:
        return self.run_all(elements(node))

    _expression_statement = _block

    def _local_variable_declaration(self, node: Node) -> Lines:
        lines = []
        for declarator in node.children_by_field_name("declarator"):
            type, initial = declared_type(node, declarator), declarator.child_by_field_name("value")
            value = self.value(initial, "" if type == "var" else type) if initial else Value(v.zero(type), type)
            sorts = initial and (made := type_name(field(initial, "type")).partition("<")[0]).startswith(
                ("Tree", "Priority")
            )
            type = made + type[type.find("<") :] * ("<" in type) if sorts else value.type if type == "var" else type
            lines.append(f"{self.declare(field(declarator, 'name'), type)} = {value.code}")
        return lines

    def _assignment_expression(self, node: Node) -> Lines:
        target, new = self.expressions.assigned(node)
        place = self.value(target).code
        if node.type == "update_expression" or field(node, "operator") != "=":
            # `a[i++] += x` must step i once.
            operator, _, operand = new.code.removeprefix(f"{place} ").partition(" ")
            if new.code.startswith(f"{place} ") and new.precedence < v.ATOM:
                return [f"{place} {operator}= {operand}"]
        return [f"{place} = {new.code}"]

    _update_expression = _assignment_expression

    def _return_statement(self, node: Node) -> Lines:
        values = [self.value(each, declared_type(self.node)) for each in elements(node)]
        return [
            " ".join(["return", *((each.as_text() if each.type == "StringBuilder" else each).code for each in values)])
        ]

    def _throw_statement(self, node: Node) -> Lines:
        return [f"raise RuntimeError({field(elements(node)[0], 'type') or text(elements(node)[0])!r})"]

    def _assert_statement(self, node: Node) -> Lines:
        return []  # Java skips them unless asked.

    def _break_statement(self, node: Node) -> Lines:
        if elements(node) or self.loops[-1:] == [_SWITCH]:
            raise Unsupported("a break out of a label, or from deep in a switch")
        return ["break"]

    def _continue_statement(self, node: Node) -> Lines:
        return [*next((each for each in reversed(self.loops) if each is not _SWITCH), []), "continue"]

    def _if_statement(self, node: Node) -> Lines:
        lines = suite(f"if {self.value(part(node, 'condition')).code}", self.run(part(node, "consequence")))
        if other := node.child_by_field_name("alternative"):
            first, *rest = self.run(other) or ["pass"]
            lines += [f"el{first}", *rest] if other.type == "if_statement" else suite("else", [first, *rest])
        return lines

    def _while_statement(self, node: Node) -> Lines:
        return suite(f"while {self.value(part(node, 'condition')).code}", self.body(node, []))

    def _do_statement(self, node: Node) -> Lines:
        return suite(
            "while True", self.body(node, suite(f"if not {self.value(part(node, 'condition')).at(v.NOT)}", ["break"]))
        )

    def _enhanced_for_statement(self, node: Node) -> Lines:
        items, type = self.value(part(node, "value")), declared_type(node)
        code = f"sorted({items.code})" if items.kind == "TreeSet" else items.code
        if items.item_types[0] == "char" and type in v.INTEGERS:
            code = f"map(ord, {code})"
        name = self.declare(field(node, "name"), items.item_types[0] if type in ("var", "Entry") else type)
        return suite(f"for {name} in {code}", self.body(node, []))

    def _for_statement(self, node: Node) -> Lines:
        start, condition = self.run_all(node.children_by_field_name("init")), node.child_by_field_name("condition")
        if counted := self.counted(node):
            return suite(counted, self.body(node, []))
        head = f"while {self.value(condition).code if condition else True}"
        return start + suite(head, self.body(node, self.run_all(node.children_by_field_name("update"))))

    def counted(self, loop: Node) -> str | None:
        """A `for` over a range, if the loop's own counter goes by one to a bound, and its body changes neither."""
        init, condition, update = (loop.children_by_field_name(name) for name in ("init", "condition", "update"))
        declared = [each for node in init for each in node.children_by_field_name("declarator")]
        if not len(declared) == len(condition) == len(update) == 1 or not declared[0].child_by_field_name("value"):
            return None
        name, operator, change = (
            field(declared[0], "name"),
            field(condition[0], "operator"),
            "".join(text(update[0]).split()),
        )
        sign = {"<": "+", "<=": "+", ">": "-", ">=": "-"}.get(operator, "")
        if not sign or field(condition[0], "left") != name or change not in (name + 2 * sign, 2 * sign + name):
            return None
        limit, body = part(condition[0], "right"), part(loop, "body")
        changed = {text(next(descendants(each, "identifier"))) for each in descendants(body, *_CHANGES)}
        used, end = set(map(text, descendants(limit, "identifier"))), self.value(limit)
        calls = any(
            field(each, "name") != "length" or self.value(part(each, "object")).type != "String"
            for each in descendants(limit, "method_invocation")
        )
        integers = {end.type, self.expressions.types[name]} <= set(v.INTEGERS)
        if not integers or calls or name in used or changed & {name, *used} or any(descendants(limit, *_CHANGES)):
            return None
        bounds = [
            self.value(part(declared[0], "value"), "int"),
            binary(end, sign, Value("1", "int")) if "=" in operator else end,
        ]
        listed_bounds = ", ".join(each.code for each in bounds) + (", -1" if sign == "-" else "")
        return f"for {self.expressions.variable(name).code} in range({listed_bounds})"

    def _switch_expression(self, node: Node) -> Lines:
        """Each case gets the statements that it would fall through to."""
        subject, items = (
            self.value(part(node, "condition")),
            [each for group in elements(part(node, "body")) for each in elements(group)],
        )
        if any(group.type == "switch_rule" for group in elements(part(node, "body"))):
            raise Unsupported("a switch with arrows")
        chosen, branches, default = Value("_chosen", subject.type), list[str](), list[str]()
        self.loops.append(_SWITCH)
        for place, label in enumerate(items):
            if label.type == "switch_label":
                rest = [
                    inner
                    for each in items[place:]
                    if each.type != "switch_label"
                    for inner in (elements(each) if each.type == "block" else [each])
                ]
                end = next(
                    (n + (each.type != "break_statement") for n, each in enumerate(rest) if each.type in _JUMPS), None
                )
                lines, cases = (
                    self.run_all(rest[:end]),
                    [binary(chosen, "==", self.value(each)).code for each in elements(label)],
                )
                if cases:
                    branches += suite(f"{'elif' if branches else 'if'} {' or '.join(cases)}", lines)
                else:
                    default = lines
        self.loops.pop()
        return [f"_chosen = {subject.code}", *branches, *(suite("else", default) if branches and default else default)]

    def _try_statement(self, node: Node) -> Lines:
        lines = suite("try", self.run(part(node, "body")))
        last = {each.type: elements(each)[-1] for each in reversed(elements(node)[1:])}
        heads = {"catch_clause": "except Exception", "finally_clause": "finally"}
        return lines + [
            line for kind, head in heads.items() if kind in last for line in suite(head, self.run(last[kind]))
        ]


def suite(head: str, lines: Lines) -> Lines:
    return [f"{head}:", *(f"    {line}" for line in lines or ["pass"])]
