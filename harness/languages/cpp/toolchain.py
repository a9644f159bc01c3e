"""C++ candidates are compiled against a precompiled header, and each runs as a process of its own."""

import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.languages.cpp import headers
from harness.languages.cpp.headers import CHECKS, OPTIONS
from harness.sandbox.limits import Limits
from harness.sandbox.process import SHARED, Policy, Process, ProcessResult
from harness.sandbox.syscalls import NEW_PROCESSES
from harness.sandbox.toolchain import Artifact, BuildFailed, ToolchainError, built_once, find, output_of, policy


class Cpp:
    proof = """#include <bits/stdc++.h>
        int main() { std::vector<std::string> words; words.push_back("proved"); std::cout << words.back(); }"""

    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        facts = output_of(find("g++", "Install GCC's C++ compiler, such as Debian's g++."), "-v")
        driver, version = re.search(r"^COLLECT_GCC=(.*)", facts, re.M), re.search(r"^gcc version (\S+)", facts, re.M)
        if not driver or not version:
            raise ToolchainError("The g++ on PATH is not GCC's, and the test scripts need its bits/stdc++.h.")
        self.version = f"g++ {version[1]}"
        self._facts, self._options = facts, OPTIONS + CHECKS if limits.checked else OPTIONS
        self._driver = Path(find(driver[1], "")).resolve()  # The compiler itself, behind any wrapper.
        self._policy = policy([], {}, limits, sandboxed)

    def prepare(self, cache_dir: Path) -> None:
        identity = [self._facts, *self._options, *headers.SOURCES.values()]
        shared = built_once(cache_dir, identity, partial(headers.build, self._driver, self._options))
        self._rare_names = frozenset((shared / "rare-names.txt").read_text().split())
        library = Path(output_of(self._driver, "-print-file-name=libstdc++.so").strip()).resolve().parent
        tools = {
            name: shutil.which(output_of(self._driver, f"-print-prog-name={name}").strip()) for name in ("as", "ld")
        }
        prefixes = {
            Path("/usr"),
            *(Path(tool).resolve().parents[1] for tool in (self._driver, *tools.values()) if tool),
        }
        parts = ("bin", "include", "lib", "lib64", "libexec", "*-linux-*")
        readable = [shared, *(path for prefix in prefixes for part in parts for path in prefix.glob(part))]
        path = ":".join(str(Path(tool).parent) for tool in tools.values() if tool)
        self._compiling = replace(
            self._policy,
            readable=[*self._policy.readable, *readable],
            environment={**self._policy.environment, "PATH": path, "TMPDIR": ".", "LC_ALL": "C"},
            limits=replace(self._policy.limits, file_size=2**28),  # An initialised array is written out in full.
            system_calls=NEW_PROCESSES,
            stack=64 * 2**20,
            shared=shared,
        )
        self._running = replace(
            self._policy, readable=[*self._policy.readable, library, shared / "libvectors.so"], shared=shared
        )
        linker = ["-fuse-ld=gold"] if shutil.which("ld.gold", path=path) else []
        command = [str(self._driver), *self._options, "-fmax-errors=20", "main.cpp", "-o", "main", *linker]
        command += ["-Xlinker", f"-rpath={library}:{SHARED}"]
        self._full = [*command, "-include", f"{SHARED}/all.h"]
        self._quick = [*command, "-include", f"{SHARED}/common.h", f"-I{SHARED}/empty", f"{SHARED}/libvectors.so"]

    def build(self, program: str) -> "_Binary":
        """The common header is tried first unless the rest could clash. Only the full one can fail a program."""
        if self._rare_names.isdisjoint(headers.global_names(program)):
            try:
                return self._compile(self._quick, program)
            except BuildFailed as failure:
                if failure.result.exceeded:
                    raise
        return self._compile(self._full, program)

    def _compile(self, command: list[str], program: str) -> "_Binary":
        compiler = Process(command, self._compiling, {"main.cpp": program.encode(errors="replace")})
        result = compiler.watch(self._compiling.limits.compile_seconds)
        if result.status or result.exceeded:
            compiler.close()
            raise BuildFailed(result)
        return _Binary(compiler, self._running)


class _Binary(Artifact):
    def __init__(self, compiler: Process, policy: Policy) -> None:
        self._compiler, self._path = compiler, compiler.scratch / "main"
        self._path.chmod(0o700)  # In the sandbox, the linker could not.
        self._policy = replace(policy, readable=[*policy.readable, self._path])

    def run(self, stdin: bytes, seconds: float, extend: Callable[[], float] | None) -> ProcessResult:
        with Process([str(self._path)], self._policy, stdin=stdin) as process:
            return process.watch(seconds, extend)

    def close(self) -> None:
        self._compiler.close()


TOOLCHAIN = Cpp
