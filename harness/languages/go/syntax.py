"""Go's tokens, types and functions, and how a candidate becomes a package."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from harness.languages import braces, trees, types
from harness.languages.entry import Callee
from harness.languages.functions import functions_of
from harness.languages.trees import elements, field
from harness.languages.types import Parameter, Type, TypeNames

CODE_START = braces.code_start(r"(?:package \w+$|import [(\"]|func |type \w+ |var \w+ |const )")
without_closing_prose = braces.without_closing_prose

PACKAGES = {
    "bufio": "NewReader", "bytes": "Equal", "cmp": "Less[int]", "container/heap": "Init", "container/list": "New",
    "crypto/md5": "New", "encoding/hex": "Dump", "errors": "New", "fmt": "Sprint", "io": "Copy", "log": "Print",
    "maps": "Clone[map[int]int]", "math": "Abs", "math/big": "NewInt", "math/bits": "Len", "math/rand": "Int",
    "os": "Exit", "reflect": "TypeOf", "regexp": "Compile", "slices": "Max[[]int]", "sort": "Ints",
    "strconv": "Itoa", "strings": "Split", "sync": "NewCond", "time": "Now", "unicode": "IsDigit",
    "unicode/utf8": "RuneLen",
}  # fmt: skip
"""The standard packages that are imported for code that uses them, each with one of its functions."""

_NAMES = TypeNames(
    scalars={
        "int": types.INT,
        "int64": types.LONG,
        "uint uint32": Type("int", signed=False),
        "uint64": Type("int", bits=64, signed=False),
        "int32": types.INT,
        "int16": Type("int", bits=16),
        "int8": Type("int", bits=8),
        "uint16": Type("int", bits=16, signed=False),
        "uint8": Type("int", bits=8, signed=False),
        "float64": types.DOUBLE,
        "float32": types.FLOAT,
        "bool": types.BOOL,
        "byte rune": types.CHAR,
        "string": types.STRING,
        "any interface{} T": types.ANY,
    },
    containers={},
)


def tokenize(code: str) -> str:
    """A line's end that ends a statement is a semicolon, so that the tokens still parse."""
    found = [";" if token.isspace() else token for token in trees.leaves("go", code)]
    return braces.spaced(a for a, b in pairwise([*found, "}"]) if not (a == ";" and b in ("}", ")")))


def callees(code: str) -> list[Callee]:
    functions = functions_of("go", trees.parse("go", code).root_node)
    found = []
    for function in functions:
        if function.node.type == "function_declaration" and function.name not in ("main", "init"):
            own = list(parameters(function.node))
            found.append(Callee(function, own, range(len(own), len(own) + 1)))
    return found


def parameters(function: Node) -> Iterator[Parameter]:
    for each in elements(function.child_by_field_name("parameters")):
        declared = ("[]" if each.type.startswith("variadic") else "") + "".join(field(each, "type").split())
        type = type_of(declared) if len(declared) <= types.LONGEST_TYPE else types.UNKNOWN
        for name in each.children_by_field_name("name") or [None]:  # type: ignore[list-item]
            yield Parameter(trees.text(name), type, declared)


def type_of(text: str) -> Type:
    """An `int` is tried on 32 bits, which is all that the language promises of it."""
    if bounds := re.fullmatch(r"\[(\d*)\](.*)", text):
        return Type("list", (type_of(bounds[2]),), size=int(bounds[1]) if bounds[1] else None)
    if mapped := re.fullmatch(r"map\[(\w+)\](.*)", text):
        return Type("map", (type_of(mapped[1]), type_of(mapped[2])))
    if text.startswith("*"):
        pointed = type_of(text[1:])
        return pointed if pointed.kind in ("list", "unknown") else Type("optional", (pointed,))
    return _NAMES.read(text, type_of)


def packaged(code: str, more: str, needed: tuple[str, ...] = ()) -> str:
    """Returns one file of the code and `more`, with each import once. What they use and do not import is added."""
    imports: dict[str, str] = dict.fromkeys(needed, "")
    rest = "\n".join(_without_header(each, imports) for each in (code, more))
    taken = {alias or path.rpartition("/")[2] for path, alias in imports.items()}
    declared = set(re.findall(r"^(?:func|type|var|const) +(\w+)", rest, re.MULTILINE))
    used = set(re.findall(r"(?<![\w.])(\w+)\.[A-Z]", rest)) - taken - declared
    added = {path: path.rpartition("/")[2] for path in PACKAGES if path.rpartition("/")[2] in used}
    header = "".join(f'import {imports.get(path, "")} "{path}"; ' for path in [*imports, *added])
    # The name may have been a variable's, and an unused import is an error.
    uses = "".join(f"func _() {{ _ = {name}.{PACKAGES[path]} }}\n" for path, name in added.items())
    return f"package main; {header}{rest}\n{uses}"


def _without_header(code: str, imports: dict[str, str]) -> str:
    """Moves the code's imports into `imports`, and keeps its lines where they are."""
    nodes = [
        each
        for each in trees.parse("go", code).root_node.children
        if each.type in ("package_clause", "import_declaration")
    ]
    for spec in (spec for node in nodes for spec in trees.descendants(node, "import_spec")):
        imports[field(spec, "path").strip('"`')] = field(spec, "name")
    return trees.edited(code, [(each.start_byte, each.end_byte, "\n" * trees.text(each).count("\n")) for each in nodes])


def without_main(code: str) -> str:
    """It is only renamed, so that what it imports is still used."""
    return re.sub(r"^func main\(", "func _(", code, flags=re.MULTILINE)
