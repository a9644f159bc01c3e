"""Rust's tokens, types and functions."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from harness.languages import braces, trees, types
from harness.languages.entry import Callee
from harness.languages.functions import functions_of
from harness.languages.trees import elements, field
from harness.languages.types import Parameter, Type, TypeNames

CODE_START = braces.code_start(r"(?:use \w|(?:pub )?(?:fn|struct|enum|impl|const|static|mod) |#!?\[)")
without_closing_prose = braces.without_closing_prose

_BITS = {"8": 8, "16": 16, "32": 32, "64": 64, "128": 128, "size": 64}
_NAMES = TypeNames(
    scalars={
        f"{sign}{name}": Type("int", bits=bits, signed=sign == "i") for sign in "iu" for name, bits in _BITS.items()
    }
    | {"f32": types.FLOAT, "f64": types.DOUBLE, "bool": types.BOOL, "char": types.CHAR, "String str": types.STRING}
    | {"Any T": types.ANY},
    containers={
        "Vec VecDeque": "list",
        "HashSet BTreeSet": "set",
        "HashMap BTreeMap": "map",
        "Option": "optional",
        "Box": "same",
    },
)


def tokenize(code: str) -> str:
    return braces.spaced(trees.leaves("rust", code))


def callees(code: str) -> list[Callee]:
    return list(_callees(trees.parse("rust", code).root_node))


def _callees(root: Node) -> Iterator[Callee]:
    """Yields the free functions, and those of an `impl` that take no `self`."""
    for function in functions_of("rust", root):
        given = elements(function.node.child_by_field_name("parameters"))
        is_reachable = all(scope.type == "impl_item" and not field(scope, "trait") for scope in function.scopes)
        if is_reachable and function.name != "main" and all(each.type == "parameter" for each in given):
            yield Callee(function, list(map(parameter, given)), range(len(given), len(given) + 1))


def parameter(node: Node) -> Parameter:
    declared = re.sub(r"'\w+\b(?!') *", "", field(node, "type"))
    return Parameter(
        field(node, "pattern"), type_of(declared) if len(declared) <= types.LONGEST_TYPE else types.UNKNOWN, declared
    )


def type_of(text: str) -> Type:
    text = re.sub(r"^(?:&|mut\b|dyn\b|\s)*", "", text).strip()
    if text.startswith("["):
        item, *size = types.separated(text[1:-1], ";") or [""]
        return Type("list", (type_of(item),), size=int(size[0]) if size and size[0].isdecimal() else None)
    if text.startswith("("):
        return Type("tuple", tuple(map(type_of, types.separated(text[1:-1]))))
    return _NAMES.read(text, type_of)


def without_main(code: str) -> str:
    return re.sub(r"\bfn\s+main\s*\(", "fn harness_unused_main(", code)
