"""Rust programs are debug builds against the shared standard library, many in one crate."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from harness.sandbox.executable import OUTPUT, Binary, Executable, compiled, compiler_policy, installation
from harness.sandbox.limits import Limits
from harness.sandbox.process import SHARED
from harness.sandbox.syscalls import FOLDERS, SOCKET_PAIR
from harness.sandbox.toolchain import Toolchain, ToolchainError, built_once, find, output_of, policy

_REMEDY = "Install Rust 1.70 or newer, with rustup or as conda-forge's rust, and a C compiler to link with."
_RUNTIME = Path(__file__).with_name("runtime")
_OPTIONS = [
    "--edition=2021",
    "-Awarnings",
    "-Cdebuginfo=0",
    "-Ccodegen-units=1",
    "-Cprefer-dynamic",
    "-Cembed-bitcode=no",
]
_REACHING_OUT = re.compile(
    r"\b(?:crate|super|extern|mod|unsafe|asm|macro_rules|include\w*|impl\b[^{]*\bfor)\b|#!|#\[(?!derive|allow|inline)"
)
_SPAWNING = SOCKET_PAIR | {"recvfrom": (45, 207)}
"""The compiler learns through a socket pair whether the linker started."""


class Rust(Toolchain):
    proof = 'fn main() { harness::step(); println!("proved"); }'
    batch_size = 32

    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        self._home = Path(output_of(find("rustc", _REMEDY), "--print=sysroot").strip())
        self._compiler = self._home / "bin" / "rustc"  # The compiler itself, behind any proxy.
        self.version = " ".join(output_of(self._compiler, "--version").split()[:2])
        if (version := re.match(r"rustc 1\.(\d+)", self.version)) and int(version[1]) < 70:
            raise ToolchainError(f"{self.version} is too old. {_REMEDY}")
        self._linker = Path(shutil.which("cc") or find("gcc", _REMEDY)).resolve()
        self._policy = policy([], {}, limits, sandboxed)

    def prepare(self, cache_dir: Path) -> None:
        def build(folder: Path) -> None:
            options = [*_OPTIONS, "-Copt-level=1", "--crate-type=rlib", "--crate-name=harness"]
            output_of(self._compiler, *options, _RUNTIME / "calls.rs", folder=folder)

        shared = built_once(
            cache_dir, [self.version, *(path.read_text() for path in sorted(_RUNTIME.glob("*.rs")))], build
        )
        library = Path(output_of(self._compiler, "--print=target-libdir").strip())
        readable, path = installation(self._linker)
        compiling = compiler_policy(
            self._policy, [self._home / "bin", self._home / "lib", *readable], {"PATH": path}, shared
        )
        limits = replace(compiling.limits, memory=2**33)  # It reserves far more than it uses.
        self._compiling = replace(compiling, limits=limits, system_calls=compiling.system_calls | FOLDERS | _SPAWNING)
        folders = ":".join([str(library), str(self._home / "lib"), *self._policy.environment.values()])
        standard = [
            file for folder in (library, self._home / "lib") for file in folder.glob("lib[sg][tc][dc][-_]*.so*")
        ]
        self._running = replace(
            self._policy, readable=[*self._policy.readable, *standard], environment={"LD_LIBRARY_PATH": folders}
        )

    def build(self, program: str) -> Binary:
        return Binary(self._executable({"main.rs": program}))

    def can_share(self, program: str) -> bool:
        """A module of its own must change nothing that it means, or that another does."""
        return not _REACHING_OUT.search(program) and bool(re.search(r"\bfn main\(\) \{", program))

    def build_together(self, programs: Mapping[int, str]) -> Mapping[int, Binary]:
        files = {
            f"program{number}.rs": f"{code}\npub fn harness_main() {{ main() }}" for number, code in programs.items()
        }
        modules = "".join(f"mod program{number}; " for number in programs)
        cases = "".join(f'"{number:04}" => program{number}::harness_main(), ' for number in programs)
        main = f"{modules}fn main() {{ match std::env::args().nth(1).unwrap().as_str() {{ {cases}_ => () }} }}"
        executable = self._executable({"main.rs": main, **files}, "--error-format=short")
        return {number: Binary(executable, number) for number in programs}

    def _executable(self, files: Mapping[str, str], *options: str) -> Executable:
        command = [str(self._compiler), *_OPTIONS, *options, f"--sysroot={self._home}", f"-Clinker={self._linker}"]
        command += [f"--extern=harness={SHARED}/libharness.rlib", "main.rs", "-o", OUTPUT]
        return Executable(compiled(command, self._compiling, files), self._running)


TOOLCHAIN = Rust
