"""C++'s types, in terms that belong to no language."""

import re
from collections.abc import Mapping
from dataclasses import replace

from tree_sitter import Node

from harness.languages import trees
from harness.languages.types import (
    ANY,
    BOOL,
    CHAR,
    DOUBLE,
    FLOAT,
    LONGEST_TYPE,
    STRING,
    UNKNOWN,
    Parameter,
    Type,
    TypeNames,
)

_NAMES = TypeNames(
    scalars={
        "bool": BOOL,
        "char": CHAR,
        "string string_view": STRING,
        "float": FLOAT,
        "double": DOUBLE,
        "any auto": ANY,
        "ll ssize_t ptrdiff_t": Type("int", bits=64),
        "size_t": Type("int", bits=64, signed=False),
    }
    | {f"{u}int{bits}_t": Type("int", bits=bits, signed=not u) for u in ("", "u") for bits in (8, 16, 32, 64)},
    containers={
        "vector array list deque span stack queue": "list",
        "set unordered_set multiset": "set",
        "map unordered_map": "map",
        "pair tuple": "tuple",
        "optional": "optional",
    },
)
_INTEGER_WORDS = {"int", "long", "short", "signed", "unsigned"}
_NATURAL = {"bool": "bool", "char": "char", "string": "string", "list": "vector", "any": "std::any"}


def aliases(root: Node) -> dict[str, str]:
    """Returns what each name stands for that a `typedef`, a `using` or a `#define` gives."""
    fields = {
        "type_definition": ("declarator", "type"),
        "alias_declaration": ("name", "type"),
        "preproc_def": ("name", "value"),
    }
    nodes = (node for node in root.named_children if node.type in fields)
    return {trees.field(node, fields[node.type][0]): trees.field(node, fields[node.type][1]) for node in nodes}


def parameter(node: Node, names: Mapping[str, str]) -> Parameter:
    """`names` are the code's aliases, and its template parameters as `auto`."""
    declared = trees.text(node).partition("=")[0].strip()
    declarator = node.child_by_field_name("declarator")
    name = trees.text(next(trees.descendants(declarator, "identifier"), None)) if declarator else ""
    unnamed = re.sub(rf"\b{name}\b(?!.*\b{name}\b)", "", declared) if name else declared
    spelled = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), unnamed)
    return Parameter(name, type_of(spelled) if len(spelled) <= LONGEST_TYPE else UNKNOWN, declared)


def type_of(text: str) -> Type:
    text = re.sub(r"\b(?:const|volatile|struct|register)\b|\bstd\s*::|&", "", text).strip()
    if bounds := re.fullmatch(r"([^[]*)\[([^]]*)\](.*)", text, re.DOTALL):
        size = int(bounds[2]) if bounds[2].strip().isdecimal() else None
        return Type("list", (type_of(bounds[1] + bounds[3]),), size=size, raw=True)
    if text.endswith("*"):
        return Type("list", (type_of(text[:-1]),), raw=True)
    words = text.split()
    if words and set(words) <= _INTEGER_WORDS:
        bits = 64 if "long" in words else 16 if "short" in words else 32
        return Type("int", bits=bits, signed="unsigned" not in words)
    if words == ["unsigned", "char"]:
        return replace(type_of("int"), bits=8, signed=False)
    return _NAMES.read("double" if words == ["long", "double"] else text, type_of)


def spelled(type: Type) -> str:
    """Returns the C++ type that a translation would most likely use."""
    if type.kind in ("int", "float"):
        return "double" if type.kind == "float" else "long long" if type.bits == 64 else "int"
    name = _NATURAL.get(type.kind, type.kind)
    return f"{name}<{', '.join(map(spelled, type.items))}>" if type.items else name
