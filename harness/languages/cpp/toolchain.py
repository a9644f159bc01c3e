"""C++ programs are compiled against precompiled headers, many in one unit, and each runs as a process of its own."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.languages import braces, trees
from harness.languages.cpp import headers, syntax
from harness.languages.cpp.headers import CHECKS, NEW, OLD, OPTIONS, UNCHECKED
from harness.sandbox.executable import OUTPUT, Binary, Executable, compiled, compiler_policy, installation
from harness.sandbox.limits import Limits
from harness.sandbox.process import SHARED
from harness.sandbox.toolchain import BuildFailed, Toolchain, ToolchainError, built_once, find, output_of, policy

_INCLUDED = "|".join(map(re.escape, ["bits/stdc++.h", *headers.COMMON]))
_KNOWN_INCLUDE = re.compile(rf"^[ \t]*#[ \t]*include[ \t]*<(?:{_INCLUDED})>", re.MULTILINE)
_REACHING_OUT = re.compile(
    r"#|%:|\?\?|(?:[^\w>]|\breturn|\belse) ::|\[\[|\b(?:operator|extern|asm|thread_local|_\w+)\b|\{.*\bstatic\b",
    re.DOTALL,
)
_SHAREABLE = ("function_definition", "template_declaration", "using_declaration", "type_definition", "comment", ";")
_MAIN = re.compile(r"\bint\s+main\s*\(\s*\)")


class Cpp(Toolchain):
    """A program is C++11, as the published scripts are, or else C++20. So none is lost to a newer rule or name."""

    proof = """#include <bits/stdc++.h>
        int main() { std::vector<std::string> words; words.push_back("proved"); std::cout << words.back(); }"""
    batch_size = 32

    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        facts = output_of(find("g++", "Install GCC's C++ compiler, such as Debian's g++."), "-v")
        driver, version = re.search(r"^COLLECT_GCC=(.*)", facts, re.M), re.search(r"^gcc version (\S+)", facts, re.M)
        if not driver or not version:
            raise ToolchainError("The g++ on PATH is not GCC's, and the test scripts need its bits/stdc++.h.")
        if (major := int(version[1].partition(".")[0])) < 10:
            raise ToolchainError(f"g++ {version[1]} has no C++20. Install version 10 or newer.")
        self.version, self._facts = f"g++ {version[1]}", facts
        self._options = OPTIONS + (CHECKS if limits.checked else UNCHECKED)
        if major >= 13:  # Since then, a function that ends without its `return` traps.
            self._options.append("-fno-unreachable-traps")
        self._driver = Path(find(driver[1], "")).resolve()  # The compiler itself, behind any wrapper.
        self._policy = policy([], {}, limits, sandboxed)

    def prepare(self, cache_dir: Path) -> None:
        identity = [self._facts, *self._options, *headers.SOURCES.values()]
        shared = built_once(cache_dir, identity, partial(headers.build, self._driver, self._options))
        self._words, common = (set((shared / f"{name}-words.txt").read_text().split()) for name in ("all", "common"))
        self._rare_words = self._words - common
        library = Path(output_of(self._driver, "-print-file-name=libstdc++.so").strip()).resolve().parent
        readable, path = installation(self._driver)
        self._compiling = compiler_policy(self._policy, readable, {"PATH": path}, shared)
        self._running = replace(
            self._policy, readable=[*self._policy.readable, library, shared / "libcalls.so"], shared=shared
        )
        linker = ["-fuse-ld=gold"] if shutil.which("ld.gold", path=path) else []
        self._command = [str(self._driver), *self._options, "main.cpp", f"{SHARED}/libcalls.so", "-o", OUTPUT, *linker]
        self._command += ["-Xlinker", f"-rpath={library}:{SHARED}"]

    def build(self, program: str) -> Binary:
        """All of C++11's library has no precompiled header, so it is tried only if it could help."""
        could_help = not self._rare_words.isdisjoint(syntax.declared_names(program))
        if not could_help:
            try:
                return Binary(self._executable(program, "common.h"))
            except BuildFailed as failure:
                if failure.result.exceeded:
                    raise
                could_help = not self._rare_words.isdisjoint(re.findall(r"error: '(\w+)'", failure.result.stderr))
        try:
            return Binary(self._executable(program, "new.h"))
        except BuildFailed as failure:
            if failure.result.exceeded or not could_help:
                raise
            try:
                return Binary(self._executable(program, "old.h"))
            except BuildFailed:
                raise failure from None

    def can_share(self, program: str) -> bool:
        """It must be only functions and constants, whose names the library lacks: a namespace then changes nothing."""
        code = _KNOWN_INCLUDE.sub("", program)
        root = trees.parse("cpp", code).root_node
        members = [node for node in root.children if node.type != "comment"]
        return (
            not root.has_error
            and all(node.type in _SHAREABLE or _is_constant(trees.text(node)) for node in members)
            and bool(members and _MAIN.match(trees.text(members[-1])))
            and not any(_REACHING_OUT.search(" ".join(_without_literals(trees.text(node)))) for node in members)
            and self._words.isdisjoint(syntax.declared_names(code))
        )

    def build_together(self, programs: Mapping[int, str]) -> Mapping[int, Binary]:
        parts = []
        for number, program in programs.items():
            code = _KNOWN_INCLUDE.sub("", program).rpartition("}")[0]  # Only the real `main` may omit its `return`.
            parts.append(f'#line 1 "program{number}"\nnamespace _program{number} {{ {code} return 0; }} }}\n')
        cases = "".join(f"case {number}: return _program{number}::main(); " for number in programs)
        main = f'#line 1 "main"\nint main(int, char **arguments) {{ switch (atoi(arguments[1])) {{ {cases}}} }}\n'
        executable = self._executable(
            "".join([*parts, main]), "common.h", "-fmax-errors=0", "-fno-diagnostics-show-caret"
        )
        return {number: Binary(executable, number) for number in programs}

    def _executable(self, code: str, header: str, *options: str) -> Executable:
        command = [*self._command, NEW if header == "new.h" else OLD, "-fmax-errors=20", *options]
        command += ["-include", f"{SHARED}/{header}", f"-I{SHARED}/empty"]
        return Executable(compiled(command, self._compiling, {"main.cpp": code}), self._running)


def _is_constant(declaration: str) -> bool:
    return bool(re.fullmatch(r"const (?:int|double) \w+ = [\d.e+]+;", declaration))


def _without_literals(code: str) -> list[str]:
    return [token for token in braces.raw_tokens(code) if token[0] not in "'\""]


TOOLCHAIN = Cpp
