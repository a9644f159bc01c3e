"""C++'s driver is `runtime/calls.hpp`. Undefined behaviour is found by the compiler's checks, and by running twice."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from harness.languages import calls, trees
from harness.languages.cpp import classes, syntax
from harness.languages.cpp.types import spelled
from harness.languages.entry import Callee, Entry
from harness.languages.tracing import Tracer
from harness.languages.types import Type


def encode(inputs: Sequence[calls.Arguments], again: bool = False) -> bytes:
    return b"%d" % again + calls.as_words(inputs)


def program(code: str, entry: Entry, prelude: str = "", traced: bool = False) -> str:
    placed = syntax.place(code, entry)
    types = list(_declarations(placed.entry, entry.types or ()))
    scopes = placed.entry.function.scopes if placed.entry else ()
    names = [trees.field(scope, "name") for scope in scopes if scope.type == "namespace_definition"]
    declared, passed = arguments(types, "given_", "harness_")
    body = [*(f"using namespace {name};" for name in names if name), declared]
    body += [f"harness_::soil(); harness_::show_result(({placed.call}({passed}), harness_::Nothing()));"]
    body += ['harness_::put(",");'.join(f"harness_{n}.show();" for n in range(len(types)))]
    return with_caller(placed.code, " ".join(body), prelude, traced)


def arguments(types: Sequence[str], given: str, prefix: str) -> tuple[str, str]:
    """Returns the statements that make arguments of these types from a value's items, and the list that passes them."""
    declared = " ".join(f"harness_::Argument<void({each})> {prefix}{n}({given}, {n});" for n, each in enumerate(types))
    return declared, ", ".join(
        f"std::move({prefix}{n}.value)" if "&&" in each else f"{prefix}{n}.value" for n, each in enumerate(types)
    )


def with_caller(code: str, body: str, prelude: str, traced: bool) -> str:
    """The caller is declared while the code's macros hold, as they may have changed what its types mean."""
    caller = f"{classes.conversions(code)}void harness_call(const harness_::Value &given_) {{ {body} }}"
    main = f"int main() {{ harness_::run({calls.STEPS}, {int(traced)}, harness_call); }}"
    defined = "".join(line for line in prelude.splitlines(keepends=True) if not _redefines(code, line))
    return f"using namespace std;\n{defined}{code}\n{caller}\n{syntax.undefining(code)}{main}\n"


def _redefines(code: str, line: str) -> bool:
    """Whether the code, or a macro of the library's, already defines what a prelude's line does."""
    name = re.search(r"(\w+) *[=;(]", line)
    return bool(name and name[1] in {*syntax.declared_names(code), "M_PI", "M_E", "CHAR_BIT"})


def _declarations(callee: Callee | None, types: Sequence[Type]) -> Iterator[str]:
    """Yields the type of each argument: the parameter's own, with the source's in place of a template's."""
    parameters = callee.parameters if callee else []
    generic = "|".join(["auto", *syntax.template_names(callee.node)]) if callee else ""
    for place, type in enumerate(types):
        if place >= len(parameters):
            yield spelled(type)
            continue
        for _ in range(min(parameters[place].type.depth, type.depth)):
            type = type.items[0]
        yield re.sub(rf"(?:[\w:]+ +(?=auto))?\b(?:{generic})\b", spelled(type), parameters[place].declared)


def variants(code: str) -> list[tuple[str, str | None]]:
    """Returns the code without unsigned wrapping or narrowing to an int, single precision or a hash table's order."""
    signed = re.sub(r"\bunsigned\b(?! char)", "int", re.sub(r"\bunsigned (?=int|long|short)", "", code))
    wide = re.sub(r"^int\b(?! main)", "long long", signed) if re.search(r"\blong\b", code) else signed
    found: list[tuple[str, str | None]] = [(wide, "overflow"), (re.sub(r"\bfloat\b", "double", code), "rounding")]
    if re.search(r"\bfor ?\([^;]*:|begin", code):
        found.append((re.sub(r"\bunordered_(?=(?:map|set)\s*<)", "", code), None))
    return [(changed, event) for changed, event in found if changed != code]


def constant(name: str, value: float) -> str:
    return f"const {'int' if isinstance(value, int) else 'double'} {name} = {value};\n"


class CppTracer(Tracer):
    """An index into a parameter or a string is checked too: no guard page shows a row's padding or a string's end."""

    STEP = "harness_::step();"
    BRANCH = "harness_::branch({number}, (bool) ({condition}))"
    COMPARISON = "(harness_::seen({number}, 0, {left}) {operator} harness_::seen({number}, 1, {right}))"
    REPEATED = ("for_statement", "for_range_loop", "while_statement", "do_statement", "function_definition")
    UNTOUCHED = ("template_argument_list", "parameter_list", "array_declarator", "sizeof_expression")
    BINDING = ("declaration",)

    def traced(self, code: str, functions: Sequence[Callee]) -> str:
        self._indexed = {each.name for function in functions for each in function.parameters}
        self._indexed |= set(re.findall(r"\bstring\s+(\w+)", code))
        return super().traced(code, functions)

    def is_condition(self, node: Node, parent: Node) -> bool:
        return parent.type != "switch_statement" and super().is_condition(node, parent)

    def checked(self, node: Node, parts: list[str]) -> str | None:
        is_address = node.parent and trees.field(node.parent, "operator") == "&" and node.parent.child_count == 2
        root = trees.text(node).partition("[")[0].strip()
        if self.probes and node.type == "subscript_expression" and root in self._indexed and not is_address:
            parts[0] = f"harness_::indexed({parts[0]})"
        return None


TRACER = CppTracer
