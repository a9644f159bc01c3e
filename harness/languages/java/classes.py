"""Java's classes, and the other files that one uses."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.languages import calls, trees
from harness.languages.classes import Class
from harness.languages.entry import Callee, Entry
from harness.languages.functions import functions_of
from harness.languages.java import driver, syntax
from harness.languages.java.types import parameter, type_of
from harness.languages.types import Parameter
from harness.support.files import read_text

_MOST_FILES = 200


def classes(code: str) -> Iterator[Class]:
    root = syntax.parsed(code)
    functions = list(functions_of("java", root))
    methods = [each for each in syntax.callees_in(root) if not each.static]
    for node in list(trees.descendants(root, "class_declaration", "record_declaration", "enum_declaration"))[1:]:
        name, body = trees.field(node, "name"), trees.elements(node.child_by_field_name("body"))
        made = (each for each in functions if each.node.type == "constructor_declaration" and each.scopes[-1] == node)
        constructors = [Callee(each, _parameters(each.node), range(0)) for each in made]
        constructor = max(constructors, key=lambda each: len(each.parameters), default=None)
        declared = [each for each in body if each.type == "field_declaration" and not syntax.is_static(each)]
        fields = [
            Parameter(trees.field(own, "name"), type_of("".join(trees.field(each, "type").split())))
            for each in declared
            for own in each.children_by_field_name("declarator")
        ]
        own_methods = [each for each in methods if each.function.scopes[-1] == node]
        given = _parameters(node) or (constructor.parameters if constructor else [] if own_methods else fields)
        members = [trees.field(each, "name") for each in body if each.type == "enum_constant"]
        yield Class(name, given, own_methods, constructor, members, has_fields=bool(declared))


def _parameters(node: trees.Node) -> list[Parameter]:
    return list(map(parameter, trees.elements(node.child_by_field_name("parameters"))))


def program(code: str, owner: Class, methods: Sequence[Callee], prelude: str, traced: bool) -> str:
    named = ", ".join(json.dumps(f"{each.name} {driver.erased(each)}") for each in methods)
    call = f"harness.Calls.runClass({'.'.join(methods[0].owners)}.class, {calls.STEPS}, {named});"
    return driver.with_main(syntax.place(code, Entry([methods[0].name])), call, prelude)


def bundled(path: Path) -> tuple[str, str]:
    """The classes that it names, from its package or by import, follow it in one text."""
    files, texts = [path.resolve()], []
    for file in files:
        text = read_text(file)
        package = re.search(r"^package ([\w.]+);", text, re.MULTILINE)
        root = file.parents[min(package[1].count(".") + 1 if package else 0, len(file.parents) - 1)]
        imported = {
            line: root / f"{name.replace('.', '/')}.java"
            for line, name in re.findall(r"^(import ([\w.]+);)", text, re.MULTILINE)
        }
        words = sorted(set(re.findall(r"\b[A-Z]\w*", trees.without_comments(trees.parse("java", text).root_node))))
        for other in [*imported.values(), *(file.with_name(f"{word}.java") for word in words)]:
            if other not in files and other.is_file() and len(files) < _MOST_FILES:
                files.append(other)
        for line, other in imported.items():
            text = text.replace(line, "") if other in files else text
        texts.append(text)
    return "\n".join(texts), ""
