"""Python's type hints, in terms that belong to no language."""

import re

from tree_sitter import Node

from harness.languages import trees
from harness.languages.types import (
    ANY,
    BOOL,
    DOUBLE,
    LONGEST_TYPE,
    STRING,
    UNKNOWN,
    Parameter,
    Type,
    TypeNames,
    list_of,
    separated,
)

_INTEGER = Type("int", bits=0)
_NAMES = TypeNames(
    scalars={"int": _INTEGER, "float": DOUBLE, "bool": BOOL, "str": STRING, "Any object": ANY},
    containers={
        "list List Sequence MutableSequence Iterable Collection deque Deque": "list",
        "set Set frozenset FrozenSet": "set",
        "dict Dict Mapping MutableMapping": "map",
        "tuple Tuple": "tuple",
        "Optional": "optional",
    },
)
_DEFAULTS = {"integer": _INTEGER, "float": DOUBLE, "true": BOOL, "false": BOOL, "string": STRING}


def parameter(node: Node) -> Parameter:
    """Without a hint, a default value shows the type."""
    name, hint = trees.text(next(trees.descendants(node, "identifier"), node)), trees.field(node, "type")
    if hint:
        spelled = re.sub(r"""[\s"']""", "", hint).replace("[", "<").replace("]", ">")
        return Parameter(name, type_of(spelled) if len(hint) <= LONGEST_TYPE else UNKNOWN, hint)
    default = node.child_by_field_name("value")
    return Parameter(name, _DEFAULTS.get(default.type, ANY) if default else ANY)


def type_of(text: str) -> Type:
    """Reads a hint whose brackets are angled. Of a union, inputs are made for the first member."""
    union = re.fullmatch(r"(?:typing\.)?Union<(.*)>", text)
    members = separated(union[1]) if union else separated(text, "|")
    if union or len(members) > 1:
        first = type_of(next((each for each in members if each != "None"), ""))
        return Type("optional", (first,)) if "None" in members else first
    if repeated := re.fullmatch(r"(?:typing\.)?[tT]uple<(.*),\.\.\.>", text):
        return list_of(type_of(repeated[1]))
    return _NAMES.read(text, type_of)
