"""The types that a file defines: enums, plain records, and classes whose methods share a state."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from harness.languages import LANGUAGES
from harness.languages.entry import Callee, Entry
from harness.languages.types import Parameter, Type

_DEEPEST = 4


class Class(NamedTuple):
    name: str
    fields: Sequence[Parameter] = ()
    """What a value of it is made from: its constructor's parameters, or else its fields."""
    methods: Sequence[Callee] = ()
    """Those that need an instance."""
    constructor: Callee | None = None
    members: Sequence[str] = ()
    """An enum's."""
    has_fields: bool = False

    @property
    def has_state(self) -> bool:
        return bool(self.methods and (self.fields or self.has_fields or self.constructor))

    @property
    def type(self) -> Type:
        if self.members:
            return Type("enum", names=tuple(self.members))
        return Type("record", tuple(each.type for each in self.fields), names=tuple(each.name for each in self.fields))


def classes_in(language: str, code: str) -> dict[str, Class]:
    return {each.name: each for each in LANGUAGES[language].classes.classes(code)}


def resolved(type: Type, classes: Mapping[str, Class], depth: int = 0) -> Type:
    """Returns the type with each name that the file defines filled in. One that holds itself stays unknown."""
    if type.kind == "unknown" and type.names and depth < _DEEPEST and (own := classes.get(type.names[0])):
        return resolved(own.type, classes, depth + 1) if own.members or own.fields else type
    return replace(type, items=tuple(resolved(item, classes, depth) for item in type.items))


def driver_program(language: str, code: str, entry: Entry, prelude: str = "", traced: bool = False) -> str:
    """Returns the program that calls a function or, if the entry is a class, makes an instance and calls its methods.

    A class's last argument is then a list of calls, each a method's place in `entry.methods` and its arguments. The
    result is the list of theirs.
    """
    own = LANGUAGES[language]
    if not entry.owner:
        return own.driver.program(code, entry, prelude, traced)
    owner = classes_in(language, code)[entry.owner]
    return own.classes.program(code, owner, [owner.methods[n] for n in entry.methods], prelude, traced)
