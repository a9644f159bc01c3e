"""The two precompiled headers: all of the standard library, and the common part of it.

GCC instantiates a precompiled header's pending templates anew for each program, and most of that time goes to parts
such as <regex> that candidates rarely use. The common header also takes vectors ready-made from a library.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.languages import braces
from harness.sandbox.toolchain import output_of

OPTIONS = ["-std=c++11", "-w", "-O0"]
CHECKS = [
    "-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,float-divide-by-zero,float-cast-overflow",
    "-fsanitize=bounds,vla-bound,return",
    "-fsanitize-undefined-trap-on-error",
    "-D_GLIBCXX_ASSERTIONS",
]

_COMMON = (
    "cassert cctype cfloat climits cmath cstdint cstdio cstdlib cstring ctime algorithm array bitset deque fstream "
    "functional iomanip iostream iterator limits list map numeric queue set sstream stack string tuple unordered_map "
    "unordered_set utility vector"
)
_ELEMENTS = ("int", "char", "long", "double", "float", "std::string", "std::vector<int>")
_INCLUDES = "".join(f"#include <{name}>\n" for name in _COMMON.split())
_VECTORS = [f"template class std::vector<{element}>;\n" for element in _ELEMENTS]
SOURCES = {
    "all.h": "#include <bits/stdc++.h>\n",
    "common.h": _INCLUDES + "".join(f"extern {line}" for line in _VECTORS),
    "vectors.cpp": _INCLUDES + "".join(_VECTORS),
    "empty/bits/stdc++.h": "",
}


def build(driver: Path, options: list[str], folder: Path) -> None:
    for name, content in SOURCES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    headers = [f"{folder}/all.h", f"{folder}/common.h"]
    commands = [["-E", "-P", "-dD", "-x", "c++", header] for header in headers]
    commands += [["-x", "c++-header", header] for header in headers]
    commands += [
        ["-shared", "-fPIC", "-Wl,-soname,libvectors.so", f"{folder}/vectors.cpp", f"-o{folder}/libvectors.so"]
    ]
    with ThreadPoolExecutor(2) as threads:
        everything, common, *_ = threads.map(lambda command: output_of(driver, *options, *command), commands)
    rare = set(re.findall(r"\w+", everything)) - set(re.findall(r"\w+", common))
    (folder / "rare-names.txt").write_text(" ".join(sorted(rare)))


def global_names(code: str) -> set[str]:
    """The tokens outside all brackets. Only these can clash with a name that a header declares."""
    names, depth = set(), 0
    for token in braces.lex(re.sub(r"#include.*", "", code)):
        depth += (token in ("(", "{")) - (token in (")", "}"))
        if not depth:
            names.add(token)
    return names
