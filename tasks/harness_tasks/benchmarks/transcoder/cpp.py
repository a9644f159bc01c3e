"""TransCoder's scripts in C++."""

import re
from collections.abc import Collection

from harness.judging.tests.script import CALL, REFERENCE, argument_count, calling, halves
from harness.languages.cpp import syntax
from harness.languages.entry import SECRET
from harness_tasks.benchmarks.transcoder import braces

inputs = braces.inputs
constant_function = braces.constant_function


_PLAIN = (
    "template <class T> T plain_SECRET(T value) { static_assert(std::is_arithmetic<T>::value || "
    'std::is_pointer<T>::value || std::is_same<T, std::string>::value, "the result must be a plain value"); '
    "return value; }"
).replace("SECRET", SECRET)


def program(script: str, code: str, names: Collection[str]) -> str:
    head, tail = _halves(script)
    placed = syntax.place(code, names, argument_count(tail))
    # A candidate's macros end with it.
    undefine = "".join(f"#undef {name}\n" for name in re.findall(r"#\s*define\s+(\w+)", code))
    return f"{head}{_PLAIN}\n{placed.code}\n\n{undefine}{calling(tail, placed.call)}"


def reference_program(script: str) -> str:
    head, tail = _halves(script)
    return head + _PLAIN + calling(tail, REFERENCE)


def _halves(script: str) -> tuple[str, str]:
    head, tail = halves(script)
    # The result goes past `cout`, which a candidate may have redirected, and no `operator==` of its own is asked.
    tail = re.sub(
        r'cout << "(#Results\w+):" << " " << (\w+) << ", " << (.*);',
        r'dprintf(1, "\1: %d, %d\\n", \2, (int) \3);',
        tail,
    )
    return head, re.sub(rf"(?<=\(){CALL}", rf"plain_{SECRET}(\g<0>)", tail)


def prelude(code: str) -> str:
    """Returns what a function's own file defined: `ll`, and constants that do nothing but size its arrays."""
    sizes = set(re.findall(r"\[([A-Z_]+)\]", code.partition(")")[0])) - set(
        re.findall(r"(?<![\w\[])\w+|\w+(?![\w\]])", code)
    )
    return "typedef long long ll; " + "".join(f"const int {name} = 128; " for name in sorted(sizes))


def retry_program(script: str, code: str, names: Collection[str]) -> None:
    return None


def reference_function(head: str, start: int) -> str:
    return head
