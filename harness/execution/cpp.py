"""C++ candidates are compiled against a precompiled header, and each runs as a process of its own."""

import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.execution import cpp_headers
from harness.execution.cpp_headers import CHECKS, OPTIONS
from harness.execution.limits import Limits
from harness.execution.processes import SHARED, Process
from harness.execution.toolchain import Execution, ToolchainError, built_once, find, output_of, policy


class Cpp:
    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        facts = output_of(find("g++", "Install GCC's C++ compiler, such as Debian's g++."), "-v")
        driver, version = re.search(r"^COLLECT_GCC=(.*)", facts, re.M), re.search(r"^gcc version (\S+)", facts, re.M)
        if not driver or not version:
            raise ToolchainError("The g++ on PATH is not GCC's, and the test scripts need its bits/stdc++.h.")
        self.version = f"g++ {version[1]}"
        self._facts, self._options = facts, OPTIONS + CHECKS * limits.checked
        self._driver = Path(find(driver[1], "")).resolve()  # The compiler itself, behind any wrapper.
        self._policy = policy([], limits, sandboxed)

    def prepare(self, cache_dir: Path) -> None:
        identity = [self._facts, *self._options, *cpp_headers.SOURCES.values()]
        shared = built_once(cache_dir, identity, partial(cpp_headers.build, self._driver, self._options))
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
            may_fork=True,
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

    def execute(self, program: str, seconds: float, extend: Callable[[], float] | None) -> Execution:
        """The common header is tried first unless the rest could clash. Only the full one can fail a program."""
        if self._rare_names.isdisjoint(cpp_headers.global_names(program)):
            execution = self._execute(self._quick, program, seconds, extend)
            if execution.compiled or execution.ending.exceeded:
                return execution
        return self._execute(self._full, program, seconds, extend)

    def _execute(
        self, command: list[str], program: str, seconds: float, extend: Callable[[], float] | None
    ) -> Execution:
        with Process(command, self._compiling, {"main.cpp": program.encode(errors="replace")}) as compiler:
            ending = compiler.watch(self._compiling.limits.compile_seconds)
            if ending.status or ending.exceeded:
                return Execution(False, ending)
            binary = compiler.scratch / "main"
            binary.chmod(0o700)  # In the sandbox, the linker could not.
            running = replace(self._running, readable=[*self._running.readable, binary])
            with Process([str(binary)], running) as process:
                return Execution(True, process.watch(seconds, extend))
