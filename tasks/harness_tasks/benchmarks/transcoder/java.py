"""TransCoder's scripts in Java."""

import re
from collections.abc import Sequence

from harness.judging.tests.script import CALL, STUB, call_arguments, halves, is_void
from harness.languages import trees
from harness.languages.entry import Callee, Entry
from harness.languages.java import syntax
from harness.languages.types import ANY
from harness_tasks.benchmarks.transcoder import braces

inputs = braces.inputs
constant_function = braces.constant_function


_BOXES = {"int": "Integer", "char": "Character"} | {
    name: name.title() for name in ("long", "short", "byte", "float", "double", "boolean")
}
_NOTHING = {"void": "", "boolean": "false", "Boolean": "false", "String": '""'}


def program(script: str, code: str, names: Sequence[str]) -> str:
    head, tail = _halves(script)
    placed = syntax.place(code, Entry(names, [ANY] * len(call_arguments(tail))))
    return f"{placed.imports}{_stubbed(head)}static {placed.declaration}{_reporting(tail, placed.call)}"


def retry_program(script: str, code: str, names: Sequence[str]) -> str | None:
    """Returns the type-mismatch retry of Ahmad et al.: a wrapper with the reference's signature calls the candidate."""
    head, tail = _halves(script)
    placed, gold = syntax.place(code, Entry(names, [ANY] * len(call_arguments(tail)))), _reference(head)
    if not placed.entry:
        return None
    given, wanted = ([each.declared for each in callee.parameters] for callee in (gold, placed.entry))
    if given == wanted:
        return None
    arguments = ", ".join(_converted(f"a{n}", *types) for n, types in enumerate(zip(given, wanted, strict=False)))
    returns, call = trees.field(gold.node, "type"), f"{placed.call}({arguments})"
    body = call if returns == "void" else f"return ({returns}) {call}"
    wrapper = f"static {returns} f_filled({', '.join(f'{kind} a{n}' for n, kind in enumerate(given))}) {{ {body}; }}"
    return f"{placed.imports}{_stubbed(head)}static {placed.declaration}\n{wrapper}{_reporting(tail, 'f_filled')}"


def _converted(argument: str, given: str, wanted: str) -> str:
    if given == wanted:
        return argument
    if (wanted == "String" and "char" in given) or wanted == _BOXES.get(given):
        return f"{wanted}.valueOf({argument})"
    return f"{argument}.toCharArray()" if given == "String" else f"({wanted}) {argument}"


def reference_programs(script: str) -> list[str]:
    head, tail = _halves(script)
    return [f"{head}{_stub(head)}{_reporting(tail, 'f_gold')}"]


def _halves(script: str) -> tuple[str, str]:
    head, tail = halves(script)
    return re.sub(r"(?:public\s+)?class\s+[^{]+\{", "class TestScript {", head, count=1), tail


def _reference(head: str) -> Callee:
    return next(each for each in syntax.callees_in(trees.parse("java", head + "}").root_node) if each.name == "f_gold")


def _stub(head: str) -> str:
    node = _reference(head).node
    nothing = _NOTHING.get(trees.field(node, "type"), "0")
    return f"{trees.text(node).partition('{')[0].replace('f_gold', STUB)}{{ return {nothing}; }}\n"


def _stubbed(head: str) -> str:
    node = _reference(head).node
    return trees.edited(head, [(node.start_byte, node.end_byte, _stub(head))])


def _reporting(tail: str, entry: str) -> str:
    """The last line goes past `System.out`, which a candidate may have replaced."""
    tail = re.sub(r'System.out.println\("#Results:".*;', "harness.Calls.end();", tail)
    if is_void(tail):
        return re.sub(CALL, lambda call: f"{entry}({call[1]}); harness.Calls.result(new Object[] {{{call[1]}}})", tail)
    return re.sub(CALL, lambda call: f"harness.Calls.result({entry}({call[1]}))", tail)


def prelude(code: str) -> str:
    """Returns what a function's own file often imported, where the name leaves no doubt."""
    return "import static java.lang.Math.*; "


def repaired(code: str) -> str:
    return code
