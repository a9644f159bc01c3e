"""C++'s classes and enums, and the files that one includes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tree_sitter import Node

from harness.languages import trees
from harness.languages.classes import Class
from harness.languages.cpp import syntax, types
from harness.languages.entry import Callee
from harness.languages.functions import functions_of
from harness.languages.types import UNKNOWN, Parameter
from harness.support.files import with_includes

_INCLUDE = re.compile(r'^#\s*include\s*"([^"]+)"', re.MULTILINE)


def classes(code: str) -> Iterator[Class]:
    root = trees.parse("cpp", code).root_node
    names, callees = types.aliases(root), syntax.callees(code)
    for node in trees.descendants(root, "class_specifier", "struct_specifier", "enum_specifier"):
        name, body = trees.field(node, "name"), trees.elements(node.child_by_field_name("body"))
        if not name or not body:
            continue
        hidden = list(_hidden(node.type == "class_specifier", body))
        declared = [
            each
            for each in body
            if each.type == "field_declaration" and not any(trees.descendants(each, "function_declarator"))
        ]
        fields = [
            Parameter(
                trees.text(own), types.type_of(trees.field(each, "type")) if own.type == "field_identifier" else UNKNOWN
            )
            for each in declared
            for own in each.children_by_field_name("declarator")
        ]
        made = [each for each in functions_of("cpp", root) if each.name.rpartition("::")[2] == name]
        lists = [(each, next(trees.descendants(each.node, "parameter_list"))) for each in made]
        constructors = [
            Callee(each, [types.parameter(own, names) for own in trees.elements(given)], range(0))
            for each, given in lists
        ]
        constructor = max(constructors, key=lambda each: len(each.parameters), default=None)
        methods = [
            each for each in callees if each.owners[-1:] == (name,) and not each.static and each.node not in hidden
        ]
        is_aggregate = not any(each in hidden for each in declared) and not methods
        members = [trees.field(each, "name") for each in body if each.type == "enumerator"]
        yield Class(
            name,
            constructor.parameters if constructor else fields if is_aggregate else [],
            methods,
            constructor,
            members,
            bool(declared),
        )


def _hidden(is_private: bool, body: Sequence[Node]) -> Iterator[Node]:
    for member in body:
        is_private = "public" not in trees.text(member) if member.type == "access_specifier" else is_private
        if is_private:
            yield member


def conversions(code: str) -> str:
    """Returns the overloads through which the driver reads and writes the code's plain structs."""
    parts, found = [], list(classes(code)) if re.search(r"\bstruct\b", code) else []
    plain = {own.name for own in found if own.members}
    for own in found:
        if (
            own.fields
            and not own.constructor
            and not own.type.has("any")
            and all(part.names[:1] and part.names[0] in plain for part in own.type.parts() if part.kind == "unknown")
            and re.search(rf"^struct {own.name}\b", code, re.MULTILINE)
        ):
            reading = "".join(
                f"read(harness_::item(given, {n}), own.{each.name}); " for n, each in enumerate(own.fields)
            )
            pairs = ", ".join(f'std::make_pair("{each.name}", own.{each.name})' for each in own.fields)
            plain.add(own.name)
            parts.append(f"void read(const harness_::Value &given, {own.name} &own) {{ {reading}}}\n")
            writing = f"harness_::write_record(std::make_tuple({pairs}));"
            parts.append(f"void write(harness_::Json, const {own.name} &own) {{ {writing} }}\n")
    return "".join(parts)


def program(code: str, owner: Class, methods: Sequence[Callee], prelude: str, traced: bool) -> str:
    from harness.languages.cpp import driver

    cases = []
    for n, method in enumerate(methods):
        declared, passed = driver.arguments([each.declared for each in method.parameters], "call.items[1]", "inner")
        call = f"(own.{method.name}({passed}), harness_::Nothing())"
        cases.append(f"case {n}: {{ {declared} harness_::write(harness_::Json(), {call}); break; }}")
    declared, passed = driver.arguments([each.declared for each in owner.fields], "given_", "outer")
    made = f"{declared} {'::'.join(methods[0].owners)} own{f'({passed})' if passed else '{}'};"
    switch = f"switch (call.items[0].integer) {{ {' '.join(cases)} }}"
    loop = f'for (auto &call : given_.items.back().items) {{ harness_::put(comma), comma = ","; {switch} }}'
    body = (
        f'{made} const char *comma = ""; harness_::put("\\"result\\":["); {loop} harness_::put("],\\"arguments\\":[");'
    )
    return driver.with_caller(syntax.without_main(code), body, prelude, traced)


def bundled(path: Path) -> tuple[str, str]:
    return with_includes(path, _INCLUDE), ""
