"""Go's structs and their methods, and the other files of a package."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.languages import calls, trees
from harness.languages.classes import Class
from harness.languages.entry import Callee
from harness.languages.functions import functions_of
from harness.languages.go import syntax
from harness.languages.types import Parameter
from harness.support.files import read_text


def classes(code: str) -> Iterator[Class]:
    """A function named `NewT` is the constructor of T, and the constants that count up from `iota` are an enum."""
    root = trees.parse("go", code).root_node
    functions = [Callee(each, list(syntax.parameters(each.node)), range(0), False) for each in functions_of("go", root)]
    for node in trees.descendants(root, "type_spec"):
        name = trees.field(node, "name")
        groups = (
            each
            for each in trees.descendants(root, "const_declaration")
            if re.search(rf"\b{name} *= *iota\b", trees.text(each))
        )
        members = [trees.field(each, "name") for group in groups for each in trees.descendants(group, "const_spec")]
        fields = [
            Parameter(trees.text(own), syntax.type_of("".join(trees.field(each, "type").split())))
            for each in trees.descendants(node, "field_declaration")
            for own in each.children_by_field_name("name")
        ]
        methods = [each for each in functions if re.search(rf"\b{name}\)", trees.field(each.node, "receiver"))]
        constructor = next((each for each in functions if each.name.lower() == f"new{name.lower()}"), None)
        yield Class(name, constructor.parameters if constructor and methods else fields, methods, constructor, members)


def program(code: str, owner: Class, methods: Sequence[Callee], prelude: str, traced: bool) -> str:
    made = owner.constructor.name if owner.constructor else f"(*{owner.name})(nil)"
    listed = ", ".join(f"(*{owner.name}).{each.name}" for each in methods)
    main = f"func main() {{ harness.RunClass({made}, {calls.STEPS}, {listed}) }}"
    return syntax.packaged(syntax.without_main(code), f"{prelude}\n{main}", ("harness",))


def bundled(path: Path) -> tuple[str, str]:
    """The files beside it follow it, if it uses what they declare."""
    code = read_text(path)
    others = {
        file: read_text(file)
        for file in sorted(path.parent.glob("*.go"))
        if file != path and not file.stem.endswith("_test")
    }
    for _ in range(len(others)):
        missing = set(re.findall(r"\w+", code)) - _declared(code)
        if not (file := next((file for file, text in others.items() if _declared(text) & missing), None)):
            break
        code += "\n" + syntax.without_main(others.pop(file))
    return code, ""


def _declared(code: str) -> set[str]:
    return set(re.findall(r"^(?:func|type|var|const) +(\w+)", code, re.MULTILINE)) - {"main", "_"}
