"""Types that belong to no language, and what the languages share in reading their own.

A value of such a type is JSON: null, a boolean, a number, a text or a list. Anything else is an object whose one key
says what it is, as in {"set": [1, 2]}, {"map": [["a", 1]]}, {"record": [["x", 1]]} and {"enum": ["RED", 0]}.
So no value of a program's can pose as another kind.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

LONGEST_TYPE = 300
"""In characters. A longer declaration has an unknown type."""


@dataclass(frozen=True)
class Type:
    kind: str
    """int, float, bool, char, string, list, set, map, optional, tuple, record, enum, choice, any or unknown."""
    items: tuple["Type", ...] = ()
    bits: int = 32
    """A number's width. An integer of any size has 0."""
    signed: bool = True
    size: int | None = None
    """A list's length, if the type fixes it."""
    raw: bool = False
    """Whether it is a list that does not know its own length."""
    names: tuple[str, ...] = ()
    """A record's fields, an enum's members, or an unknown type's own name."""

    @cached_property
    def depth(self) -> int:
        """How many lists are around the base."""
        return 1 + self.items[0].depth if self.kind == "list" else 0

    @cached_property
    def base(self) -> "Type":
        return self.items[0].base if self.kind == "list" else self

    @cached_property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest value of an integer type. One of any size is tried on 64 bits."""
        count = 2 ** min(self.bits or 64, 64)
        return (-count // 2, count // 2 - 1) if self.signed else (0, count - 1)

    def parts(self) -> Iterator["Type"]:
        """Yields the type, and all that are inside it."""
        yield self
        for item in self.items:
            yield from item.parts()

    def has(self, *kinds: str) -> bool:
        return any(part.kind in kinds for part in self.parts())

    def scalars(self, value: Any) -> Iterator[tuple["Type", Any]]:
        """Yields the numbers, texts and nulls in a value, each with the part of this type that would hold it."""
        if self.kind in ("record", "enum", "choice"):
            return
        if self.kind == "optional":
            yield from () if value is None else self.items[0].scalars(value)
        elif isinstance(value, dict):
            (members,) = value.values()
            yield from list_of(Type("tuple", self.items) if self.kind == "map" else self.item(0)).scalars(members)
        elif isinstance(value, list):
            for place, item in enumerate(value):
                yield from self.item(place).scalars(item)
        else:
            yield self, value

    def stored(self) -> list[Any]:
        return [
            self.kind,
            [item.stored() for item in self.items],
            self.bits,
            self.signed,
            self.size,
            self.raw,
            self.names,
        ]

    @classmethod
    def restored(cls, stored: list[Any]) -> "Type":
        return cls(stored[0], tuple(map(cls.restored, stored[1])), *stored[2:-1], tuple(stored[-1]))  # type: ignore[call-arg]

    def item(self, place: int) -> "Type":
        return self.items[min(place, len(self.items) - 1)] if self.items else ANY


INT, LONG, FLOAT, DOUBLE = Type("int"), Type("int", bits=64), Type("float"), Type("float", bits=64)
BOOL, CHAR, STRING, UNKNOWN = map(Type, ("bool", "char", "string", "unknown"))
ANY = Type("any", bits=0)


def list_of(item: Type, depth: int = 1) -> Type:
    return list_of(Type("list", (item,)), depth - 1) if depth else item


class Parameter(NamedTuple):
    name: str
    type: Type = ANY
    declared: str = ""
    """Its type as the language would declare it again."""


class TypeNames(NamedTuple):
    """A language's names for types. Each key has one or more, separated by spaces."""

    scalars: Mapping[str, Type]
    containers: Mapping[str, str]
    """The values are kinds, or `same` for a wrapper that adds nothing."""

    def read(self, text: str, type_of: Callable[[str], Type]) -> Type:
        """Reads `name` or `name<arguments>`. The language's own `type_of` reads each argument."""
        qualified, _, rest = text.partition("<")
        name = re.split(r"\.|::", qualified)[-1].strip()
        if not (kind := next((kind for names, kind in self.containers.items() if name in names.split()), None)):
            return next(
                (type for names, type in self.scalars.items() if name in names.split()), Type("unknown", names=(name,))
            )
        arguments = separated(rest.rpartition(">")[0])
        if kind == "tuple":
            return Type(kind, tuple(map(type_of, arguments))) if arguments else list_of(ANY)
        items = (*map(type_of, arguments[:2]), ANY, ANY)[: 2 if kind == "map" else 1]
        size = int(arguments[1]) if kind == "list" and arguments[1:] and arguments[1].isdecimal() else None
        return items[0] if kind == "same" else Type(kind, items, size=size)


def separated(text: str, separator: str = ",") -> list[str]:
    """Splits at the separators that are outside all brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "<([{") - (character in ">)]}")
        if character == separator and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def as_value(data: Any) -> Any:
    """Returns a user's JSON as such a value, where an object is a map."""
    if isinstance(data, dict):
        return {"map": [[key, as_value(item)] for key, item in data.items()]}
    return list(map(as_value, data)) if isinstance(data, list | tuple) else data
