"""The functions in a user's file or folder."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from harness.core import HarnessError
from harness.languages import EXECUTABLE, LANGUAGES, SUFFIXES, language_title, trees
from harness.languages.classes import Class, classes_in
from harness.languages.entry import Callee
from harness.languages.functions import functions_of
from harness.support.files import read_text

LARGEST_FILE = 2**20
MOST_FILES = 5000
_SKIPPED = {"node_modules", "vendor", "target", "build", "__pycache__", "site-packages"}


class Unit(NamedTuple):
    """A function, or a method, that a file defines."""

    file: "CodeFile"
    name: str
    line: int
    callee: Callee | None
    """None if no test can call it."""
    owner: Class | None = None
    """The class whose state it is a part of."""


@dataclass(eq=False)
class CodeFile:
    path: Path
    language: str

    @cached_property
    def bundle(self) -> tuple[str, str]:
        """Its code with what it needs from the files around it, and the prelude that goes with that."""
        return LANGUAGES[self.language].classes.bundled(self.path)

    @cached_property
    def callees(self) -> list[Callee]:
        return LANGUAGES[self.language].syntax.callees(self.bundle[0])

    @cached_property
    def classes(self) -> dict[str, Class]:
        return classes_in(self.language, self.bundle[0])

    @cached_property
    def units(self) -> list[Unit]:
        """Its own functions, in order. The bundle has others too, so each is looked for there by its text."""
        tree = trees.parse_file(self.language, read_text(self.path))
        if not tree:
            raise HarnessError(f"{self.path} cannot be parsed as {language_title(self.language)}.")
        found: dict[tuple[str, str], list[tuple[Callee, Class | None]]] = {}
        for own in self.classes.values():
            for callee in filter(None, [own.constructor, *own.methods]) if own.has_state else ():
                found.setdefault(_key(callee.function.name, callee.node), []).append((callee, own))
        taken = {callee.node.start_byte for own in found.values() for callee, _ in own}
        for callee in self.callees:
            if callee.node.start_byte not in taken:
                found.setdefault(_key(callee.function.name, callee.node), []).append((callee, None))
        units = []
        for function in functions_of(self.language, tree.root_node):
            matches = found.get(_key(function.name, function.node))
            name = function.name.rpartition("::")[2]
            if matches or not _is_ceremony(name, function.node):
                units.append(Unit(self, name, function.line, *(matches.pop(0) if matches else (None, None))))
        return units


def _key(name: str, node: trees.Node) -> tuple[str, str]:
    return name, "".join(trees.text(node).split())


def _is_ceremony(name: str, node: trees.Node) -> bool:
    """Whether it is a program's `main`, or the constructor of a class that has no state to check."""
    return name in ("main", "init", "__init__", "constructor") or node.type == "constructor_declaration"


def code_files(path: Path) -> list[CodeFile]:
    """Returns the file, or a folder's files in its commonest language."""
    if not path.exists():
        raise HarnessError(f"{path} does not exist.")
    every = (
        [path] if path.is_file() else sorted(each for each in path.rglob("*") if each.is_file() and _is_own(each, path))
    )
    languages = {file: name for file in every if (name := SUFFIXES.get(file.suffix.lower(), "")) in EXECUTABLE}
    if not languages:
        suffixes = ", ".join(each.suffixes[0] for each in EXECUTABLE.values())
        raise HarnessError(f"{path} has no code that can be run. A file's name must end in one of: {suffixes}.")
    ((language, count),) = Counter(languages.values()).most_common(1)
    if count > MOST_FILES:
        raise HarnessError(f"{path} has {count:,} files, past the limit of {MOST_FILES:,}.")
    files = [CodeFile(file, name) for file, name in languages.items() if name == language]
    if large := next((each.path for each in files if each.path.stat().st_size > LARGEST_FILE), None):
        raise HarnessError(f"{large} is past the limit of {LARGEST_FILE:,} bytes.")
    return files


def _is_own(file: Path, folder: Path) -> bool:
    return not any(part in _SKIPPED or part.startswith(".") for part in file.relative_to(folder).parts[:-1])
