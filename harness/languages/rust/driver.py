"""Rust's driver is the crate in `runtime`. Overflow panics, as it does in a debug build."""

import re
from collections.abc import Iterator, Sequence

from harness.languages import calls, trees
from harness.languages.entry import ENTRY_NAME, Callee, Entry
from harness.languages.rust import classes, syntax
from harness.languages.tracing import Tracer
from harness.languages.types import Type

encode = calls.as_words

CUSTOMARY = "use harness::customary::*;"
_NATURAL = {"float": "f64", "bool": "bool", "char": "char", "string": "String"}


def program(code: str, entry: Entry, prelude: str = "", traced: bool = False) -> str:
    callee = entry.among(syntax.callees(code))
    name = callee.name if callee else next(iter(re.findall(r"\bfn +(\w+)", code)), ENTRY_NAME)
    owners = [trees.field(scope, "type") for scope in callee.function.scopes] if callee else []
    declared, passed, shown = arguments(list(_declarations(callee, entry.types or ())))
    call = f"let result = {'::'.join([*owners, name])}({passed});"
    return with_main(code, f"{declared} {call} (harness::json(&result), vec![{shown}])", prelude)


def arguments(types: Sequence[str]) -> tuple[str, str, str]:
    """Returns the statements that make arguments of these types, the list that passes them, and one that shows them."""
    statements, passed, shown = [], [], []
    for n, declared in enumerate(types):
        owned = re.fullmatch(r"& *mut\b *(.*)", declared, re.DOTALL)
        statements.append(f"let mut a{n}: {_owned(owned[1]) if owned else declared} = harness::argument(given, {n});")
        passed.append(f"&mut a{n}" if owned else f"a{n}")
        shown.append(f"harness::json(&a{n})" if owned else f"harness::json(&given[{n}])")  # Only `&mut` can change it.
    return " ".join(statements), ", ".join(passed), ", ".join(shown)


def with_main(code: str, body: str, prelude: str) -> str:
    own = "".join(line for line in prelude.splitlines(keepends=True) if not _redefines(code, line))
    main = f"fn main() {{ harness::run({calls.STEPS}, |given| {{ {body} }}); }}"
    return f"{syntax.without_main(code)}\n{own}{CUSTOMARY}{classes.conversions(code)}\n{main}\n"


def _redefines(code: str, line: str) -> bool:
    name = re.match(r"const (\w+)", line)
    return bool(name and re.search(rf"^(?:pub )?(?:const|static|use) .*\b{name[1]}\b", code, re.MULTILINE))


def _declarations(callee: Callee | None, types: Sequence[Type]) -> Iterator[str]:
    """Yields the type of each argument: the parameter's own, with the source's in place of a generic one."""
    generic = (
        re.findall(r"[<,]\s*([A-Z]\w*)", re.sub(r":[^,]*", "", trees.field(callee.node, "type_parameters")))
        if callee
        else []
    )
    for place, type in enumerate(types):
        declared = callee.parameters[place].declared if callee and place < len(callee.parameters) else "_"
        yield re.sub(
            r"\w+",
            lambda word, type=type: _NATURAL.get(type.base.kind, "i32") if word[0] in generic else word[0],  # type: ignore[misc]
            declared,
        )


def _owned(borrowed: str) -> str:
    return "String" if borrowed == "str" else re.sub(r"^\[([^;]*|\[.*\])\]$", r"Vec<\1>", borrowed)


def variants(code: str) -> list[tuple[str, str | None]]:
    """A hash table's order changes at each run by itself."""
    return [(code.replace("f32", "f64"), "rounding")] if "f32" in code else []


def constant(name: str, value: float) -> str:
    """Most are sizes, and a size must have this type."""
    kind = "f64" if isinstance(value, float) else "usize" if value < 1000 else "i32"
    return f"const {name}: {kind} = {value};\n"


class RustTracer(Tracer):
    STEP = "harness::step();"
    BRANCH = "harness::branch({number}, {condition})"
    COMPARISON = (
        "(match (&({left}), &({right})) {{ (l, r) => {{ harness::compare({number}, l, r); *l {operator} *r }} }})"
    )
    REPEATED = ("for_expression", "while_expression", "loop_expression", "function_item")
    UNTOUCHED = ("const_item", "static_item", "array_type", "macro_invocation")
    BINDING = ("let_condition",)


TRACER = RustTracer
