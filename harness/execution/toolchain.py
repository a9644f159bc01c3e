"""What the three toolchains have in common."""

import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from harness.core import HarnessError, fingerprint, one_line
from harness.execution.limits import Limits
from harness.execution.processes import Ending, Policy
from harness.files import build_once

LOCALE = "C.UTF-8"
"""Messages are in English, and a JVM can spell any path."""


class ToolchainError(HarnessError):
    """The fault is the machine's, so no candidate may be blamed for it."""


class Execution(NamedTuple):
    compiled: bool
    ending: Ending


class Toolchain(Protocol):
    """Found in the harness's process, then sent to each worker."""

    version: str

    def prepare(self, cache_dir: Path) -> None:
        """Builds what all workers share."""

    def execute(self, program: str, seconds: float, extend: Callable[[], float] | None) -> Execution:
        """In a worker: compiles a program and runs it for `seconds` of CPU time, or as long as `extend` then says."""


def policy(readable: Sequence[Path], limits: Limits, sandboxed: bool) -> Policy:
    """A toolchain from a cluster's module system finds its libraries through LD_LIBRARY_PATH, so that alone is kept."""
    libraries = [Path(folder) for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":") if folder.startswith("/")]
    files = [file for folder in libraries for file in folder.glob("lib*.so*")]
    environment = {"LD_LIBRARY_PATH": ":".join(map(str, libraries))} if libraries else {}
    return Policy([*readable, *files], environment, limits, sandboxed)


def find(program: str, remedy: str) -> str:
    if path := shutil.which(program):
        return path
    raise ToolchainError(f"There is no {program} on PATH. {remedy}")


def output_of(*command: str | Path, folder: Path | None = None) -> str:
    """Runs a toolchain's program on the harness's own input."""
    try:
        environment = {**os.environ, "LC_ALL": LOCALE, "LANGUAGE": ""}
        result = subprocess.run(
            command, capture_output=True, errors="surrogateescape", env=environment, cwd=folder, timeout=600
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolchainError(f"{command[0]} does not work: {error}.") from error
    if result.returncode:
        raise ToolchainError(f"{command[0]} does not work: {one_line(result.stderr)[:300]}.")
    return result.stdout + result.stderr


def built_once(cache_dir: Path, identity: Sequence[str], build: Callable[[Path], None]) -> Path:
    folder = cache_dir.resolve() / "toolchains" / fingerprint(identity)[:20]
    build_once(folder, build)
    return folder
