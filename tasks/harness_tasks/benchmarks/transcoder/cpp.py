"""TransCoder's scripts in C++."""

import re
from collections.abc import Sequence

from harness.judging.tests.script import CALL, STUB, call_arguments, halves, is_void
from harness.languages import trees
from harness.languages.cpp import syntax
from harness.languages.entry import Entry
from harness.languages.types import ANY
from harness_tasks.benchmarks.transcoder import braces

inputs = braces.inputs
constant_function = braces.constant_function

_STRAY_WORDS = re.compile(r"\A(?:public : |(?:[A-Z_]+ |\w+_\w+ )+(?=(?:int|void|bool|string) )|int (?=bool ))")


def program(script: str, code: str, names: Sequence[str]) -> str:
    head, tail = halves(script)
    placed = syntax.place(code, Entry(names, [ANY] * len(call_arguments(tail))))
    return f"{_stubbed(head)}{placed.code}\n\n{syntax.undefining(code)}{_reporting(tail, placed.call)}"


def reference_programs(script: str) -> list[str]:
    head, tail = halves(script)
    return [f"{head}{_stub(head)}{_reporting(tail, 'f_gold')}"]


def _reference(head: str) -> trees.Node:
    return next(each.node for each in syntax.callees(head) if each.name == "f_gold")


def _stub(head: str) -> str:
    signature = trees.text(_reference(head)).partition("{")[0].replace("f_gold", STUB)
    return f"{signature}{{ {'' if 'void' in signature.partition(STUB)[0] else 'return {};'} }}\n"


def _stubbed(head: str) -> str:
    node = _reference(head)
    return trees.edited(head, [(node.start_byte, node.end_byte, _stub(head))])


def _reporting(tail: str, entry: str) -> str:
    """The end is also reported past `cout`, which a candidate may have redirected."""
    tail = re.sub(r'cout << "#Results:".*;', r"\g<0> harness_::end();", tail)
    if is_void(tail):
        changed = ", ".join(each.strip("& ").removesuffix(".front()") for each in call_arguments(tail))
        return re.sub(CALL, lambda call: f"harness_::soil(), {entry}({call[1]}); harness_::results({changed})", tail)
    return re.sub(CALL, lambda call: f"harness_::result((harness_::soil(), {entry}({call[1]})))", tail)


def prelude(code: str) -> str:
    """Returns what a function's own file often defined, where the name leaves no doubt."""
    return "typedef long long ll;\n" if re.search(r"\bll\b", code) else ""


def repaired(code: str) -> str:
    """Some start with the end of a macro or of a class's head. Some return nothing, and do not say so."""
    code = _STRAY_WORDS.sub("", code)
    return code if re.search(r"\breturn\b *[^ ;]", code) else re.sub(r"\Aint\b", "void", code)


def retry_program(script: str, code: str, names: Sequence[str]) -> None:
    return None
