"""A function's parameters, and their types in terms that belong to no language."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

BASES = ("bool", "char", "string", "float", "int")
LENGTH_NAME = re.compile(r"[nm]\d?|(?:\w+_)?(?:size|len|length)\d?|rows?|cols?|[rc]", re.IGNORECASE)


class Parameter(NamedTuple):
    name: str
    base: str | None = None
    """One of BASES. None if it has another type, or declares none."""
    depth: int = 0
    """How many lists are around that."""
    declared: str = ""
    """Its type as the language would declare it again."""

    @property
    def type(self) -> tuple[str | None, int]:
        return self.base, self.depth


class TypeWords(NamedTuple):
    """The words that a language builds its plain types from."""

    bases: Mapping[str, str]
    """For each of BASES, its words, separated by spaces."""
    sequences: Collection[str]
    modifiers: Collection[str]

    def parameter(self, declaration: str, declared: str) -> Parameter:
        """Reads a declaration that has the type before the name. In `long double`, the earlier of BASES wins."""
        words = [
            word for word in re.findall(r"\w+", re.sub(r"\[[^]]*\]", "", declaration)) if word not in self.modifiers
        ]
        name = words.pop() if words else ""
        base_of = {word: base for base, own in self.bases.items() for word in own.split()}
        bases = {base_of.get(word) for word in words if word not in self.sequences}
        base = None if None in bases else next((each for each in BASES if each in bases), None)
        depth = declaration.count("[") + declaration.count("*") + sum(word in self.sequences for word in words)
        return Parameter(name, base, depth, declared)
