"""Python's classes, and the other files that a module imports."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.languages import trees
from harness.languages.classes import Class
from harness.languages.entry import Callee, Entry
from harness.languages.python import driver, syntax
from harness.languages.python.types import parameter
from harness.languages.types import Parameter
from harness.support.files import read_text

_IMPORT = re.compile(r"^[ \t]*(?:from +(\.*[\w.]*) +import +\(?([\w\s,]*)|import +([\w.]+))", re.MULTILINE)


def classes(code: str) -> Iterator[Class]:
    root = trees.parse("python", code).root_node
    functions = list(syntax.functions_in(root))
    for node in trees.descendants(root, "class_definition"):
        name, body = trees.field(node, "name"), trees.elements(node.child_by_field_name("body"))
        assigned = [each.children[0] for each in body if each.children[0].type == "assignment"]
        own = [
            each
            for each in functions
            if each.owners == (name,) and not each.static and "@property" not in trees.text(each.node.parent)[:20]
        ]
        constructor = next((each for each in own if each.name == "__init__"), None)
        if "Enum" in trees.field(node, "superclasses"):
            yield Class(name, members=[trees.field(each, "left") for each in assigned])
            continue
        fields: Sequence[Parameter] = [parameter(each) for each in assigned if trees.field(each, "type")]
        methods = [each for each in own if each.name != "__init__"]
        yield Class(name, constructor.parameters if constructor else fields, methods, constructor)


def program(code: str, owner: Class, methods: Sequence[Callee], prelude: str, traced: bool) -> str:
    code, _ = syntax.place(code, Entry())
    return driver.calling(code, owner.name, prelude, traced, [each.name for each in methods])


def bundled(path: Path) -> tuple[str, str]:
    """The prelude gives the program the modules that the file imports from its own folder, or from one above."""
    modules: dict[str, str] = {}
    waiting = [code := read_text(path)]
    for text in waiting:
        for package, names, module in _IMPORT.findall(text):
            inside = [f"{package}.{each}".replace("..", ".") for each in re.findall(r"\w+", names)]
            for name in (each.lstrip(".") for each in (package or module, *inside)):
                files = (folder / f"{name.replace('.', '/')}.py" for folder in path.resolve().parents[:4])
                if name not in modules and (file := next(filter(Path.is_file, files), None)) and file != path.resolve():
                    modules[name] = read_text(file)
                    waiting.append(modules[name])
    absolute = re.compile(r"(?<=^from )\.+(?=\w)", re.MULTILINE)
    modules = {name: absolute.sub("", text) for name, text in modules.items()}
    return absolute.sub("", code), f"_provide({modules!r})\n" if modules else ""
