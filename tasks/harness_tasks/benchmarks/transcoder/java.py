"""TransCoder's scripts in Java."""

import re
from collections.abc import Collection

from harness.judging.tests.script import CALL, REFERENCE, argument_count, calling, halves
from harness.languages import trees
from harness.languages.java import syntax
from harness_tasks.benchmarks.transcoder import braces

inputs = braces.inputs
constant_function = braces.constant_function


_BOXES = {"int": "Integer", "char": "Character"} | {
    name: name.title() for name in ("long", "short", "byte", "float", "double", "boolean")
}


def program(script: str, code: str, names: Collection[str]) -> str:
    head, tail = _halves(script)
    placed = syntax.place(code, names, argument_count(tail))
    return f"{placed.imports}{head}static {placed.declaration}{calling(tail, placed.call)}"


def retry_program(script: str, code: str, names: Collection[str]) -> str | None:
    """Returns the type-mismatch retry of Ahmad et al.: a wrapper with the reference's signature calls the candidate."""
    head, tail = _halves(script)
    placed = syntax.place(code, names, argument_count(tail))
    functions = syntax.callees_in(trees.parse("java", head + "}").root_node)
    gold = next((function for function in functions if function.name.startswith("f_gold")), None)
    if not placed.entry or not gold:
        return None
    given, wanted = ([each.declared for each in callee.parameters] for callee in (gold, placed.entry))
    if given == wanted:
        return None
    arguments = ", ".join(_converted(f"a{n}", *types) for n, types in enumerate(zip(given, wanted, strict=False)))
    returns, call = trees.field(gold.node, "type"), f"{placed.call}({arguments})"
    body = call if returns == "void" else f"return ({returns}) {call}"
    wrapper = f"static {returns} f_filled({', '.join(f'{kind} a{n}' for n, kind in enumerate(given))}) {{ {body}; }}"
    return f"{placed.imports}{head}static {placed.declaration}\n{wrapper}{tail}"


def _converted(argument: str, given: str, wanted: str) -> str:
    if given == wanted:
        return argument
    if (wanted == "String" and "char" in given) or wanted == _BOXES.get(given):
        return f"{wanted}.valueOf({argument})"
    return f"{argument}.toCharArray()" if given == "String" else f"({wanted}) {argument}"


def reference_program(script: str) -> str:
    head, tail = _halves(script)
    return head + calling(tail, REFERENCE)


def _halves(script: str) -> tuple[str, str]:
    head, tail = halves(script)
    head = re.sub(r"(?:public\s+)?class\s+[^{]+\{", "class TestScript {", head, count=1)
    tail = tail.replace('System.out.println("#Results', 'harness.Support.report("#Results')
    # The candidate's own `equals` is not asked. The script's expression stays, unevaluated, for its type errors.
    tail = re.sub(
        rf"if\((({CALL})\.equals\((.*)\))\)$",
        r"if(false ? \1 : harness.Support.same(\2, \3))",
        tail,
        flags=re.M,
    )
    return head, tail


def prelude(code: str) -> str:
    """A function's own file often defined these, and their names leave no doubt."""
    return "".join(f"import static java.lang.Math.{name}; " for name in ("min", "max", "abs", "pow"))


def reference_function(head: str, start: int) -> str:
    return head[start:]
