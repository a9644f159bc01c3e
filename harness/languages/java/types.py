"""Java's types, in terms that belong to no language."""

import re

from tree_sitter import Node

from harness.languages import trees
from harness.languages.types import (
    ANY,
    BOOL,
    CHAR,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    LONGEST_TYPE,
    STRING,
    UNKNOWN,
    Parameter,
    Type,
    TypeNames,
    list_of,
)

_NAMES = TypeNames(
    scalars={
        "int Integer": INT,
        "long Long": LONG,
        "short Short": Type("int", bits=16),
        "byte Byte": Type("int", bits=8),
        "BigInteger": Type("int", bits=0),
        "float Float": FLOAT,
        "double Double Number BigDecimal": DOUBLE,
        "boolean Boolean": BOOL,
        "char Character": CHAR,
        "String StringBuffer StringBuilder CharSequence": STRING,
        "Object ? T E K V": ANY,
    },
    containers={
        "List ArrayList LinkedList Vector Stack Queue Deque ArrayDeque Collection Iterable": "list",
        "Set HashSet TreeSet LinkedHashSet SortedSet": "set",
        "Map HashMap TreeMap LinkedHashMap SortedMap": "map",
        "Optional": "optional",
    },
)


def parameter(node: Node) -> Parameter:
    """`int a[]`, `int [] a` and `int... a` are all declared as `int[]`."""
    if node.type == "spread_parameter":
        *_, item, declarator = trees.elements(node)
        name, declared = trees.text(declarator), f"{trees.text(item)}[]"
    else:
        name, declared = trees.field(node, "name"), trees.field(node, "type") + trees.field(node, "dimensions")
    declared = "".join(re.sub(r"\?\s*(?:extends|super)\s", "", declared).split())
    return Parameter(name, type_of(declared) if len(declared) <= LONGEST_TYPE else UNKNOWN, declared)


def type_of(text: str) -> Type:
    return list_of(type_of(text[:-2])) if text.endswith("[]") else _NAMES.read(text, type_of)
