"""What a language must provide for its programs to be built and run, and helpers for that."""

import os
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from harness.cache.folders import build_once
from harness.core import HarnessError, fingerprint
from harness.sandbox.limits import Limits
from harness.sandbox.process import Policy, ProcessResult
from harness.sandbox.syscalls import SystemCalls
from harness.support.text import one_line

LOCALE = "C.UTF-8"
"""Messages are in English, and a runtime can spell any path."""


class ToolchainError(HarnessError):
    """The fault is the machine's, so no candidate may be blamed for it."""


class BuildFailed(Exception):
    """The fault is the program's."""

    def __init__(self, result: ProcessResult) -> None:
        self.result = result


class Artifact(Protocol):
    """A program that has been built, and can be run any number of times."""

    def run(self, stdin: bytes, seconds: float) -> ProcessResult:
        """Runs it for up to `seconds` of CPU time."""


class Toolchain(Protocol):
    """A language's compiler and runtime. It is found in the harness's process, and then sent to each worker."""

    version: str
    proof: str
    """A program that prints "proved", using whatever the toolchain provides to candidates."""
    batch_size: int = 1
    """How many programs it is worth giving to `build_together`."""

    def __init__(self, limits: Limits, sandboxed: bool) -> None: ...

    def prepare(self, cache_dir: Path) -> None:
        """Builds what all workers share."""

    def build(self, program: str) -> Artifact:
        """Compiles a program in a worker, or raises BuildFailed."""

    def can_share(self, program: str) -> bool:
        """Whether a program behaves the same beside others in one executable, and leaves them alone."""
        return False

    def build_together(self, programs: Mapping[int, str]) -> Mapping[int, Artifact]:
        """Compiles numbered programs at once, or raises BuildFailed with messages that name `program<number>`."""
        return {}


def policy(readable: Sequence[Path], system_calls: SystemCalls, limits: Limits, sandboxed: bool) -> Policy:
    """Returns a policy that keeps only LD_LIBRARY_PATH, through which a cluster's toolchain finds its libraries."""
    libraries = [Path(folder) for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":") if folder.startswith("/")]
    files = [file for folder in libraries for file in folder.glob("lib*.so*")]
    environment = {"LD_LIBRARY_PATH": ":".join(map(str, libraries))} if libraries else {}
    return Policy([*readable, *files], environment, limits, sandboxed, system_calls)


def find(program: str, remedy: str) -> str:
    if path := shutil.which(program):
        return path
    raise ToolchainError(f"There is no {program} on PATH. {remedy}")


def output_of(*command: str | Path, folder: Path | None = None, environment: Mapping[str, str] = {}) -> str:
    """Runs a toolchain's program on the harness's own input."""
    try:
        environment = {**os.environ, "LC_ALL": LOCALE, "LANGUAGE": "", **environment}
        result = subprocess.run(
            command, capture_output=True, errors="surrogateescape", env=environment, cwd=folder, timeout=600
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolchainError(f"{command[0]} does not work: {error}.") from error
    if result.returncode:
        raise ToolchainError(f"{command[0]} does not work: {one_line(result.stderr or result.stdout)[:300]}.")
    return result.stdout + result.stderr


def built_once(cache_dir: Path, identity: Sequence[str], build: Callable[[Path], None]) -> Path:
    folder = cache_dir.resolve() / "toolchains" / fingerprint(identity)[:20]
    build_once(folder, build)
    return folder
