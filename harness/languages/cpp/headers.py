"""What is built once for all programs: two precompiled headers, and the library behind them.

One header is all of C++20's library. The other is the common part of C++11's, with vectors that come ready-made: GCC
instantiates a header's pending templates anew for each program, and most of that time goes to parts such as <regex>.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.sandbox.toolchain import output_of

OLD, NEW = "-std=c++11", "-std=c++20"
# Since GCC 15, unoptimised code has the library's assertions unless it declines them.
OPTIONS = ["-w", "-O0", "-fstrong-eval-order"]
UNCHECKED = ["-D_GLIBCXX_NO_ASSERTIONS"]
CHECKS = [
    "-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,float-divide-by-zero,float-cast-overflow",
    "-fsanitize=bounds,vla-bound",
    "-fsanitize-undefined-trap-on-error",
    "-D_GLIBCXX_ASSERTIONS",
]

COMMON = [
    "cassert",
    "cctype",
    "cfloat",
    "climits",
    "cmath",
    "cstdint",
    "cstdio",
    "cstdlib",
    "cstring",
    "ctime",
    "algorithm",
    "array",
    "bitset",
    "deque",
    "fstream",
    "functional",
    "iomanip",
    "iostream",
    "iterator",
    "limits",
    "list",
    "map",
    "numeric",
    "queue",
    "set",
    "sstream",
    "stack",
    "string",
    "tuple",
    "unordered_map",
    "unordered_set",
    "utility",
    "vector",
    "assert.h",
    "ctype.h",
    "limits.h",
    "math.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
]
_ELEMENTS = ("int", "char", "long", "double", "float", "std::string", "std::vector<int>")
_INCLUDES = "".join(f"#include <{name}>\n" for name in COMMON)
_VECTORS = [f"template class std::vector<{element}>;\n" for element in (*_ELEMENTS, "harness_::Value")]
_CALLS = {name: Path(__file__).with_name("runtime").joinpath(f"calls.{name}").read_text() for name in ("hpp", "cpp")}
_EVERYTHING = f"#include <bits/stdc++.h>\n#include <cassert>\n{_CALLS['hpp']}"
SOURCES = {
    "new.h": _EVERYTHING,
    "old.h": _EVERYTHING,
    "common.h": _INCLUDES + _CALLS["hpp"] + "".join(f"extern {line}" for line in _VECTORS),
    "library.cpp": _INCLUDES + _CALLS["hpp"] + "".join(_VECTORS) + _CALLS["cpp"],
    "empty/bits/stdc++.h": "",
}


def build(driver: Path, options: list[str], folder: Path) -> None:
    for name, content in SOURCES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    library = ["-shared", "-fPIC", "-Wl,-soname,libcalls.so", f"{folder}/library.cpp", f"-o{folder}/libcalls.so"]
    commands = [
        [NEW, "-x", "c++-header", f"{folder}/new.h"],
        [OLD, "-x", "c++-header", f"{folder}/common.h"],
        [OLD, *library],
        *([OLD, "-E", "-P", "-dD", "-x", "c++", f"{folder}/{name}"] for name in ("old.h", "common.h")),
    ]
    with ThreadPoolExecutor(2) as threads:
        *_, everything, common = threads.map(lambda command: output_of(driver, *options, *command), commands)
    for name, text in {"all": everything, "common": common}.items():
        (folder / f"{name}-words.txt").write_text(" ".join(sorted(set(re.findall(r"\b[A-Za-z]\w*", text)))))
