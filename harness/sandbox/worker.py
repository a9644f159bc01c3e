"""A worker: a small, single-threaded process with none of the user's environment, which forks and watches programs."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from functools import partial
from typing import Any

import psutil

from harness.core import HarnessError
from harness.sandbox.limits import Limits
from harness.sandbox.process import ProcessResult
from harness.sandbox.toolchain import Artifact, BuildFailed, Toolchain, ToolchainError

_FREE_DISK = 128 * 2**20


class Worker:
    """The harness's end."""

    def __init__(self, toolchain: Toolchain, limits: Limits) -> None:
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
        self._send(toolchain, limits)
        self.stalls = 0
        """How many of its programs have met the limit on wall time."""

    def build(self, program: str) -> ProcessResult | None:
        """Replaces the worker's program. Returns the compiler's result if it failed."""
        return self._ask("build", program)

    def run(self, stdin: bytes, reference: str | None) -> ProcessResult:
        """Runs that program. If it reaches the basic time limit, the `reference` program's time may raise the limit."""
        return self._ask("run", stdin, reference)

    def _ask(self, *request: object) -> Any:
        try:
            self._send(*request)
            assert self._process.stdout
            reply = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError) as error:
            raise ToolchainError("A worker process ended unexpectedly.") from error
        if isinstance(reply, Exception):
            raise reply
        if reply and reply.exceeded == "wall time":
            self.stalls += 1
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

    def __init__(self, toolchain: Toolchain, limits: Limits) -> None:
        self._toolchain, self._limits = toolchain, limits
        self._artifact: Artifact | None = None

    def build(self, program: str) -> ProcessResult | None:
        if self._artifact:
            self._artifact.close()
            self._artifact = None
        try:
            self._artifact = self._toolchain.build(program)
        except BuildFailed as failure:
            return failure.result
        return None

    def run(self, stdin: bytes, reference: str | None) -> ProcessResult:
        assert self._artifact
        extend = partial(self._allowance, reference, stdin) if reference else None
        return self._artifact.run(stdin, self._limits.seconds, extend)

    def _allowance(self, reference: str, stdin: bytes) -> float:
        """Returns the raised limit. The reference is timed only for as long as it can still raise it."""
        limits, seconds = self._limits, 0.0
        with suppress(BuildFailed), closing(self._toolchain.build(reference)) as artifact:
            seconds = artifact.run(stdin, limits.most_seconds / limits.reference_factor, None).seconds
        return min(limits.most_seconds, max(limits.seconds, limits.reference_factor * seconds))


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
