"""Python expressions that remember their Java type."""

import builtins
import keyword
import re
from typing import NamedTuple

CONDITIONAL, OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, UNARY, ATOM = range(13)
INTEGERS, FLOATS = ("int", "long", "short", "byte"), ("double", "float")

_RESERVED = {*keyword.kwlist, *vars(builtins), "math", "bisect", "re"}
_ALIASES = {
    "Integer": "int",
    "BigInteger": "long",
    "Character": "char",
    "Boolean": "boolean",
    "StringBuffer": "StringBuilder",
}
_ALIASES |= {name.title(): name for name in ("long", "short", "byte", "double", "float")}
_ALIASES |= dict.fromkeys(["ArrayList", "Vector", "Collection"], "List")
_ALIASES |= dict.fromkeys(["Deque", "ArrayDeque", "LinkedList"], "Queue")
_ALIASES |= dict.fromkeys(["HashMap", "LinkedHashMap", "Hashtable"], "Map") | dict.fromkeys(
    ["HashSet", "LinkedHashSet"], "Set"
)


class Unsupported(Exception):
    pass


class Value(NamedTuple):
    """A char is a string of length one; a StringBuilder, a list of them."""

    code: str
    type: str = ""
    precedence: int = ATOM

    def at(self, precedence: int) -> str:
        return self.code if self.precedence >= precedence else f"({self.code})"

    @property
    def kind(self) -> str:
        return "array" if self.type.endswith("]") else self.type.partition("<")[0]

    @property
    def item_types(self) -> list[str]:
        """What an array or a collection holds: for a map, its keys and its values."""
        if self.kind == "array":
            return [self.type[:-2]]
        inner, depth, parts = self.type.partition("<")[2][:-1], 0, [""]
        for character in inner:
            depth += (character == "<") - (character == ">")
            parts[-1:] = [parts[-1], ""] if character == "," and not depth else [parts[-1] + character]
        return parts

    def as_number(self) -> "Value":
        return Value(f"ord({self.code})", "int") if self.type == "char" else self

    def as_text(self) -> "Value":
        if self.type in ("String", "char"):
            return self._replace(type="String")
        if self.type in ("StringBuilder", "char[]"):
            return Value(f"''.join({self.code})", "String")
        return Value(f"str({self.code})" + (".lower()" if self.type == "boolean" else ""), "String")

    def converted(self, wanted: str) -> "Value":
        """Converts a value as a cast or an assignment does. Integers do not wrap."""
        if wanted == "char" and self.type in INTEGERS + FLOATS:
            return Value(f"chr({self.converted('int').code})", wanted)
        if wanted in INTEGERS and self.type in FLOATS:
            return Value(f"int({self.code})", wanted)
        value = self.as_number() if wanted in INTEGERS + FLOATS else self
        return value._replace(type=wanted or self.type)


def type_name(written: str) -> str:
    """Returns a type without spaces, packages or boxes. Classes that become one Python type get one name."""
    return re.sub(r"(?:\w+\.)*(\w+)", lambda match: _ALIASES.get(match[1], match[1]), "".join(written.split()))


def zero(type: str) -> str:
    return (
        "0"
        if type in INTEGERS
        else "0.0"
        if type in FLOATS
        else {"boolean": "False", "char": r"'\0'"}.get(type, "None")
    )


def safe_name(name: str) -> str:
    return name.replace("$", "_") + ("_" if name in _RESERVED else "")
