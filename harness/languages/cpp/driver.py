"""C++'s driver is `calls.hpp`. Undefined behaviour is found by the compiler's checks, and by calling twice."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from harness.languages import trees
from harness.languages.cpp import syntax
from harness.languages.encoding import MARKER, STEPS, Arguments, counting, literals
from harness.languages.parameters import LENGTH_NAME

REPEATS = 2

_DRIVER = Path(__file__).with_name("calls.hpp").read_text(encoding="utf-8")
_NATURAL = {bool: "bool", int: "int", float: "double", str: "string"}


def program(code: str, names: Collection[str], inputs: Sequence[Arguments], checked: bool, prelude: str = "") -> str:
    if checked:
        code = trees.edited(code, counting(trees.parse("cpp", code).root_node, "harness_::step()"))
    placed = syntax.place(prelude + code, names, len(inputs[0]))
    is_template = placed.entry and placed.entry.node.parent and placed.entry.node.parent.type == "template_declaration"
    declared = [each.declared for each in placed.entry.parameters] if placed.entry and not is_template else []
    natural = list(map(_natural, max(inputs, key=lambda own: len(repr(own)))))
    lengths = _added_lengths(declared, len(declared) - len(natural))
    held = {n: type for n, type in enumerate(declared + natural[len(declared) :]) if n not in lengths}
    held = dict(list(held.items())[: len(natural)])
    arguments = {n: f"p{n}.value" for n in held} | lengths
    call = f"{placed.call}({', '.join(arguments[n] for n in sorted(arguments))})"
    body = "".join(f"harness_::Parameter<void({type})> p{n}; " for n, type in held.items())
    body += f"harness_::soil(); harness_::result(({call}, harness_::Nothing())); " + 'harness_::put(",");'.join(
        f"p{n}.report();" for n in held
    )
    run = f'harness_::run({" ".join(literals(inputs))}, "{MARKER}", {STEPS}, {int(checked)}, []() {{\n{body}\n}});'
    return f"#include <bits/stdc++.h>\n{_DRIVER}using namespace std;\n{placed.code}\nint main() {{ {run} }}\n"


def _added_lengths(declared: Sequence[str], extra: int) -> dict[int, str]:
    """A raw array does not know its length, so a translation may take that as a further parameter."""
    arrays = [n for n, each in enumerate(declared) if "[" in each or "*" in each]
    sizes = [
        f"p{n}.{part}"
        for n in arrays
        for part in ("size", "columns")[: declared[n].count("[") + declared[n].count("*")]
    ]
    named = [n for n, each in enumerate(declared) if n not in arrays and LENGTH_NAME.fullmatch(each.split()[-1])]
    return dict(zip(named[: max(extra, 0)], sizes, strict=False))


def variants(code: str) -> list[str]:
    """Returns the code without unsigned wrapping, narrowing to an int, single precision or a hash table's order."""
    changed = re.sub(r"\bunsigned (?=int|long|short)", "", code)
    changed = re.sub(r"\bfloat\b", "double", re.sub(r"\bunsigned\b(?! char)", "int", changed))
    changed = re.sub(r"^int\b", "long long", changed) if re.search(r"\blong\b", code) else changed
    changed = re.sub(r"\bunordered_(?=map|set)", "", changed) if re.search(r"\bfor ?\([^;]*:|begin", code) else changed
    return [changed] if changed != code else []


def _natural(value: Any) -> str:
    return f"vector<{_natural(value[0] if value else 0)}>" if isinstance(value, list) else _NATURAL[type(value)]
