"""What TransCoder's Java and C++ scripts share."""

import ast
import json
import re
from typing import Any

from harness.languages.python.syntax import abstract_tree

LITERAL = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""


def literal_value(literal: str) -> Any:
    spelled = {"{": "[", "}": "]", "true": "True", "false": "False"}
    pattern = rf"({LITERAL})|new \w+(?: ?\[ ?\])+|(?<=\d)[LFD]\b|[{{}}]|true|false"
    as_python = re.sub(pattern, lambda match: match[1] or spelled.get(match[0], ""), literal)
    return ast.literal_eval(abstract_tree(as_python.strip(), "eval"))


def inputs(tail: str) -> list[list[Any]]:
    """Returns each call's arguments. A script lists each parameter's values, by `add` or by an initialiser."""
    columns: dict[str, list[Any]] = {}
    for name, literal in re.findall(r"\b(param\d+)\.add\((.*)\);$", tail, re.MULTILINE):
        columns.setdefault(name, []).append(literal_value(literal))
    for name, literal in re.findall(rf"\b(param\d+)(?: =)? (\{{(?:{LITERAL}|[^;])*\}});", tail):
        columns[name] = literal_value(literal)
    return list(map(list, zip(*columns.values(), strict=True)))


def constant_function(signature: str, value: Any) -> str | None:
    if isinstance(value, list | dict):
        return None
    if value is None:
        return f"{signature} }}"
    kind = re.sub(r"\b(?:public|private|static)\b", "", signature.partition("gold")[0])
    literal = repr(value) if "char" in kind else json.dumps(value)
    suffix = "L" if type(value) is int and "char" not in kind else ""
    return f"{signature} return ({kind}) ({literal}{suffix}); }}"
