"""Running a compiler, and the executable that it leaves."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.sandbox.process import Policy, Process, ProcessResult
from harness.sandbox.syscalls import NEW_PROCESSES
from harness.sandbox.toolchain import BuildFailed, output_of

OUTPUT = "main"
"""What a compiler is told to call the executable."""


def installation(gcc: Path) -> tuple[list[Path], str]:
    """Returns the folders that GCC reads, and a PATH on which it finds its assembler and linker."""
    names = (output_of(gcc, f"-print-prog-name={name}").strip() for name in ("as", "ld"))
    tools = [Path(tool) for tool in map(shutil.which, names) if tool]
    prefixes = {Path("/usr"), *(tool.resolve().parents[1] for tool in (gcc, *tools))}
    parts = ("bin", "include", "lib", "lib64", "libexec", "*-linux-*")
    readable = [path for prefix in prefixes for part in parts for path in prefix.glob(part)]
    return readable, ":".join(str(tool.parent) for tool in tools)


def compiler_policy(base: Policy, readable: Sequence[Path], environment: Mapping[str, str], shared: Path) -> Policy:
    """Returns the policy of a compiler, which starts its own tools and writes larger files than a program may."""
    return replace(
        base,
        readable=[*base.readable, shared, *readable],
        environment={**base.environment, "TMPDIR": ".", "LC_ALL": "C", **environment},
        limits=replace(base.limits, file_size=2**28, files=4096, kept_errors=2**20),
        system_calls=base.system_calls | NEW_PROCESSES,
        stack=64 * 2**20,
        shared=shared,
    )


def compiled(command: Sequence[str], policy: Policy, files: Mapping[str, str | bytes], output: str = OUTPUT) -> bytes:
    """Runs a compiler on these files. Returns the one that it makes, or raises BuildFailed."""
    contents = {name: each.encode(errors="replace") if isinstance(each, str) else each for name, each in files.items()}
    with Process(command, policy, contents) as compiler:
        result = compiler.watch(policy.limits.compile_seconds)
        if result.status or result.exceeded:
            raise BuildFailed(result)
        return (compiler.scratch / output).read_bytes()


class Executable:
    """A file in the worker's folder, which is removed when nothing refers to it."""

    def __init__(self, content: bytes, policy: Policy) -> None:
        descriptor, name = tempfile.mkstemp(dir=Path.cwd())
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        self.path = Path(name)
        self.path.chmod(0o700)
        self.policy = replace(policy, readable=[*policy.readable, self.path])
        weakref.finalize(self, self.path.unlink, missing_ok=True)


class Binary(NamedTuple):
    """One of an executable's programs, which its only argument chooses."""

    executable: Executable
    number: int = 0

    def run(self, stdin: bytes, seconds: float) -> ProcessResult:
        command = [str(self.executable.path), f"{self.number:04}"]  # A fixed width keeps the stack in one place.
        with Process(command, self.executable.policy, stdin=stdin) as process:
            return process.watch(seconds)
