"""A worker: a small, single-threaded process with none of the user's environment, which forks and watches programs."""

import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import psutil

from harness.core import HarnessError
from harness.sandbox.process import ProcessResult
from harness.sandbox.toolchain import Artifact, BuildFailed, Toolchain, ToolchainError

_FREE_DISK = 128 * 2**20


class Worker:
    """The harness's end."""

    def __init__(self, toolchain: Toolchain) -> None:
        environment = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ} | {
            "PYTHONPATH": os.pathsep.join(os.path.abspath(folder) for folder in sys.path if folder),  # noqa: PTH100
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "harness.sandbox.worker", tempfile.gettempdir()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._send(toolchain)

    def build(self, programs: Mapping[int, str]) -> dict[int, ProcessResult]:
        """Replaces the programs that have these numbers. Returns the compiler's result for each that failed."""
        return self._ask("build", programs)

    def run(self, number: int, stdin: bytes, seconds: float) -> ProcessResult:
        return self._ask("run", number, stdin, seconds)

    def _ask(self, *request: object) -> Any:
        try:
            self._send(*request)
            assert self._process.stdout
            reply = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError) as error:
            raise ToolchainError("A worker process ended unexpectedly.") from error
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _send(self, *message: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(pickle.dumps(message))
        self._process.stdin.flush()

    def close(self) -> None:
        self._process.terminate()
        with suppress(OSError), self._process:
            assert self._process.stdin
            self._process.stdin.close()  # A worker that missed the signal would wait for work for ever.
            self._process.wait()


class _Server:
    """The worker's own end."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain = toolchain
        self._artifacts: dict[int, Artifact] = {}

    def build(self, programs: Mapping[int, str]) -> dict[int, ProcessResult]:
        """Only a build of its own can fail a program, so no diagnostic depends on the others."""
        together, failures = self._built_together(programs), {}
        for number, program in programs.items():
            try:
                self._artifacts[number] = together.get(number) or self._toolchain.build(program)
            except BuildFailed as failure:
                failures[number] = failure.result
        return failures

    def _built_together(self, programs: Mapping[int, str]) -> Mapping[int, Artifact]:
        """Leaves out the programs that the compiler names, until the rest build."""
        sharing = {number: program for number, program in programs.items() if self._toolchain.can_share(program)}
        while len(sharing) > 1:
            try:
                return self._toolchain.build_together(sharing)
            except BuildFailed as failure:
                messages = failure.result.stdout + failure.result.stderr
                named = set(map(int, re.findall(r"program(\d{1,9})", messages))) & sharing.keys()
                sharing = {number: sharing[number] for number in sharing.keys() - named} if named else {}
        return {}

    def run(self, number: int, stdin: bytes, seconds: float) -> ProcessResult:
        return self._artifacts[number].run(stdin, seconds)


def _serve() -> None:
    server = _Server(*pickle.load(sys.stdin.buffer))
    while True:
        method, *arguments = pickle.load(sys.stdin.buffer)
        try:
            reply = getattr(server, method)(*arguments)
            if shutil.disk_usage(".").free < _FREE_DISK:  # The verdict may be the disk's fault.
                raise ToolchainError(f"{sys.argv[1]} is almost full. Free some space, or set TMPDIR.")
        except (HarnessError, OSError) as error:
            reply = error
        sys.stdout.buffer.write(pickle.dumps(reply))
        sys.stdout.buffer.flush()


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with tempfile.TemporaryDirectory(prefix="harness-", dir=sys.argv[1]) as folder:
        os.chdir(folder)
        try:
            with suppress(EOFError, BrokenPipeError):
                _serve()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            for child in psutil.Process().children():
                child.kill()
                child.wait()


if __name__ == "__main__":
    main()
