"""Rust's structs and enums, and the files of a module."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.languages import trees
from harness.languages.classes import Class
from harness.languages.entry import Callee
from harness.languages.functions import functions_of
from harness.languages.rust import syntax
from harness.languages.types import Parameter
from harness.support.files import read_text


def classes(code: str) -> Iterator[Class]:
    """A function named `new` is a constructor."""
    root = trees.parse("rust", code).root_node
    functions = [
        each for each in functions_of("rust", root) if each.scopes and not trees.field(each.scopes[-1], "trait")
    ]
    for node in (
        each
        for each in root.children
        if each.type in ("struct_item", "enum_item") and not trees.field(each, "type_parameters")
    ):
        name, methods, constructor = trees.field(node, "name"), [], None
        for function in (each for each in functions if trees.field(each.scopes[-1], "type") == name):
            given = trees.elements(function.node.child_by_field_name("parameters"))
            callee = Callee(
                function, [syntax.parameter(each) for each in given if each.type == "parameter"], range(0), False
            )
            methods += (
                [callee] if given and trees.text(given[0]).startswith("&") and given[0].type == "self_parameter" else []
            )
            constructor = callee if function.name == "new" else constructor
        declared = list(trees.descendants(node, "field_declaration"))
        fields = [
            Parameter(trees.field(each, "name"), syntax.type_of(trees.field(each, "type")), trees.field(each, "type"))
            for each in declared
        ]
        variants = list(trees.descendants(node, "enum_variant"))
        members = (
            [trees.field(each, "name") for each in variants]
            if not any(trees.field(each, "body") for each in variants)
            else []
        )
        is_made = constructor and methods
        yield Class(
            name,
            constructor.parameters if constructor and is_made else [] if variants else fields,
            methods,
            constructor if is_made else None,
            members,
        )


def conversions(code: str) -> str:
    """Returns the implementations through which the driver reads and writes the code's plain structs and enums."""
    found = list(classes(code)) if re.search(r"\b(?:struct|enum)\b", code) else []
    plain = {each.name: each for each in found if each.members or (each.fields and not each.constructor)}
    parts = []
    for own in plain.values():
        if own.members:
            parts.append(f"harness::enumeration!({own.name} {' '.join(own.members)});")
        elif all(
            part.names[:1] and part.names[0] in plain.keys() - {own.name}
            for part in own.type.parts()
            if part.kind == "unknown"
        ):
            parts.append(f"harness::record!({own.name} {' '.join(each.name for each in own.fields)});")
    return "".join(parts)


def program(code: str, owner: Class, methods: Sequence[Callee], prelude: str, traced: bool) -> str:
    from harness.languages.rust import driver

    cases = []
    for n, method in enumerate(methods):
        declared, passed, _ = driver.arguments([each.declared for each in method.parameters])
        cases.append(f"{n} => {{ {declared} harness::json(&own.{method.name}({passed})) }}")
    declared, passed, _ = driver.arguments([each.declared for each in owner.fields])
    fields = ", ".join(f"{each.name}: a{n}" for n, each in enumerate(owner.fields))
    made = f"{owner.name}::new({passed})" if owner.constructor else f"{owner.name} {{ {fields} }}"
    choice = f"match harness::argument::<usize>(call.items(), 0) {{ {' '.join(cases)} _ => String::new() }}"
    each = f"let given = call.items()[1].items(); {choice}"
    results = f"given.last().unwrap().items().iter().map(|call| {{ {each} }}).collect::<Vec<_>>()"
    return driver.with_main(
        code, f'{declared} let mut own = {made}; (format!("[{{}}]", {results}.join(",")), vec![])', prelude
    )


def bundled(path: Path) -> tuple[str, str]:
    """Each module that it declares is put in its place."""

    def inlined(line: re.Match[str]) -> str:
        file = path.with_name(f"{line[2]}.rs")
        return f"{line[1]} {{ {read_text(file)}\n}}" if file.is_file() else line[0]

    return re.sub(r"^((?:pub )?mod (\w+));", inlined, read_text(path), flags=re.MULTILINE), ""
