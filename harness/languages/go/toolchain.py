"""Go programs go straight to the compiler and the linker. Each is a package, and many are linked together."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harness.languages.go.syntax import PACKAGES
from harness.sandbox.executable import OUTPUT, Binary, Executable, compiled, compiler_policy
from harness.sandbox.limits import Limits
from harness.sandbox.process import SHARED
from harness.sandbox.syscalls import EVENT_LOOP
from harness.sandbox.toolchain import BuildFailed, Toolchain, ToolchainError, built_once, find, output_of, policy

_REMEDY = "Install Go 1.21 or newer, such as conda-forge's go-nocgo."
_RUNTIME = Path(__file__).with_name("runtime")
_OWN = {"harness": "harness", "testing": "testing", "github.com/stretchr/testify/assert": "assert"}
"""The packages that the harness provides, and their folders."""
_MORE = (
    "runtime/debug",
    "container/ring",
    "crypto/sha256",
    "encoding/base64",
    "encoding/json",
    "io/ioutil",
    "math/cmplx",
    "unicode/utf16",
)
_RUNS_AT_START = re.compile(r"^\s*var\b|\bfunc\s+init\b|//go:|\bunsafe\b", re.MULTILINE)
_ENVIRONMENT = {"GOMAXPROCS": "1", "GOTRACEBACK": "none"}


class Go(Toolchain):
    proof = 'package main\nimport "harness"\nfunc main() { harness.Print("proved") }'
    batch_size = 48

    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        self._go = find("go", _REMEDY)
        facts = json.loads(output_of(self._go, "env", "-json", "GOVERSION", "GOTOOLDIR"))
        if (version := re.match(r"go1\.(\d+)", facts["GOVERSION"])) and int(version[1]) < 21:
            raise ToolchainError(f"{facts['GOVERSION']} is too old. {_REMEDY}")
        self.version, self._tools = facts["GOVERSION"].replace("go", "Go ", 1), Path(facts["GOTOOLDIR"]).resolve()
        base = policy([], EVENT_LOOP, limits, sandboxed)
        self._running = replace(base, environment={**base.environment, **_ENVIRONMENT})

    def prepare(self, cache_dir: Path) -> None:
        sources = [path.read_text() for path in sorted(_RUNTIME.rglob("*.go"))]
        shared = built_once(cache_dir, [self.version, *PACKAGES, *_MORE, *sources], self._build_packages)
        policy = compiler_policy(self._running, [self._tools], {"GOGC": "400"}, shared)
        self._compiling = replace(policy, limits=replace(policy.limits, memory=2**32), system_calls=EVENT_LOOP)

    def _build_packages(self, folder: Path) -> None:
        """Copies the compiled standard packages out of Go's own cache, and compiles the harness's."""
        listing = ["list", "-export", "-deps", "-f", "{{if .Export}}{{.ImportPath}}={{.Export}}{{end}}"]
        lines = output_of(self._go, *listing, *PACKAGES, *_MORE, folder=folder, environment={"CGO_ENABLED": "0"})
        exported = dict(line.split("=", 1) for line in lines.splitlines() if "=" in line)
        files = {path: f"{number}.a" for number, path in enumerate([*exported, *_OWN])}
        for path, archive in exported.items():
            shutil.copyfile(archive, folder / files[path])
        for name, place in {"here": ".", "packages": SHARED}.items():
            (folder / name).write_text("".join(f"packagefile {path}={place}/{file}\n" for path, file in files.items()))
        for path, name in _OWN.items():
            sources = sorted((_RUNTIME / name).glob("*.go"))
            output_of(
                self._tools / "compile", "-p", path, "-importcfg", "here", "-o", files[path], *sources, folder=folder
            )

    def build(self, program: str) -> Binary:
        return Binary(self._linked({"main.a": self._package("main", program)}))

    def can_share(self, program: str) -> bool:
        """Nothing of it may run before its `main`."""
        outside = re.sub(r"^[ \t]+\S.*", "", program, flags=re.MULTILINE)
        return (
            not _RUNS_AT_START.search(outside)
            and not re.search(r"\binit\b|unsafe|[;}] *var\b", outside)
            and "package main" in program
        )

    def build_together(self, programs: Mapping[int, str]) -> Mapping[int, Binary]:
        archives = {}
        for number, program in programs.items():
            code = program.replace("package main", "package program", 1) + "\nfunc HarnessMain() { main() }"
            with suppress(BuildFailed):
                archives[number] = self._package(f"program{number}", code)
        imports = "".join(f'import program{number} "program{number}"\n' for number in archives)
        cases = "".join(f'case "{number:04}": program{number}.HarnessMain()\n' for number in archives)
        main = f'package main\nimport "os"\n{imports}func main() {{ switch os.Args[1] {{\n{cases}}} }}'
        files = {f"program{number}.a": archive for number, archive in archives.items()}
        executable = self._linked(files | {"main.a": self._package("main", main, files)})
        return {number: Binary(executable, number) for number in archives}

    def _package(self, name: str, code: str, archives: Mapping[str, bytes] = {}) -> bytes:
        command = [
            f"{self._tools}/compile",
            "-p",
            name,
            "-complete",
            "-dwarf=false",
            "-importcfg",
            "packages",
            "-o",
            OUTPUT,
        ]
        try:
            return compiled([*command, "main.go"], self._compiling, {"main.go": code, **self._with_list(archives)})
        except BuildFailed as failure:  # It prints its messages, without a word that marks them.
            messages = re.sub(r"^(\S+:\d+:\d+:) ", r"\1 error: ", failure.result.stdout, flags=re.MULTILINE)
            raise BuildFailed(replace(failure.result, stdout="", stderr=messages + failure.result.stderr)) from None

    def _linked(self, archives: Mapping[str, bytes]) -> Executable:
        command = [f"{self._tools}/link", "-s", "-w", "-importcfg", "packages", "-o", OUTPUT, "main.a"]
        return Executable(compiled(command, self._compiling, self._with_list(archives)), self._running)

    def _with_list(self, archives: Mapping[str, bytes]) -> dict[str, str | bytes]:
        """Returns the archives, and the file that tells a tool where each package is."""
        assert self._compiling.shared
        own = "".join(f"packagefile {name.removesuffix('.a')}={name}\n" for name in archives if name != "main.a")
        return {**archives, "packages": (self._compiling.shared / "packages").read_text() + own}


TOOLCHAIN = Go
