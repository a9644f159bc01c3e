"""A confined child of a worker, and the watch that holds it to its limits."""

import os
import re
import resource
import select
import shutil
import signal
import socket
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, Self

import psutil

from harness.core import HarnessError
from harness.sandbox import confinement, seccomp
from harness.sandbox.limits import Limits
from harness.sandbox.syscalls import SystemCalls

SYSTEM_LIBRARIES = tuple(map(Path, ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom"]))

SHARED = "../shared"

_POLL_SECONDS = 0.02
_CHILD_KILLED = re.compile(r"\S+: fatal error: Killed signal")
_PARENT = os.getppid()


@dataclass(frozen=True)
class Policy:
    """What a process may do."""

    readable: Sequence[Path]
    environment: Mapping[str, str]
    limits: Limits
    sandboxed: bool
    system_calls: SystemCalls
    """What it may call beyond the harmless ones."""
    stack: int = 8 * 2**20
    shared: Path | None = None
    """A folder that the process finds at SHARED, so that no tool ever has to take its real path apart."""

    @property
    def may_fork(self) -> bool:
        return "fork" in self.system_calls


@dataclass(frozen=True)
class ProcessResult:
    stdout: str
    stderr: str
    exceeded: str | None = None
    """The limit that the process was stopped at."""
    status: int | None = None
    """The exit code, or minus the signal. None if the process still waits for work."""
    seconds: float = 0


class Process:
    """Runs a command, or a function in a fork, in an empty scratch folder.

    Unless `stdin` is given, its standard input is a socket. A server reads requests there and writes a byte after
    each; all others find it closed.
    """

    def __init__(
        self,
        target: Sequence[str] | Callable[[], None],
        policy: Policy,
        files: Mapping[str, bytes] | None = None,
        server: bool = False,
        stdin: bytes = b"",
    ) -> None:
        self.policy = policy
        self._folder = Path(tempfile.mkdtemp(dir="."))
        self.scratch = self._folder.resolve() / "scratch"
        self.scratch.mkdir()
        if policy.shared:
            (self.scratch / SHARED).symlink_to(policy.shared)
        self.put(files or {})
        self._outputs = [os.open(self._folder / name, os.O_RDWR | os.O_CREAT) for name in ("1", "2")]
        self._socket, theirs = socket.socketpair()
        if not server:
            self._socket.shutdown(socket.SHUT_WR)
        self.status: int | None = None
        self._spent = 0.0
        if stdin:
            (self._folder / "0").write_bytes(stdin)
        calls = (seccomp.number(name, policy.system_calls) for name in policy.system_calls)
        self._rules = seccomp.common_rules(*calls) if policy.sandboxed else b""  # Cached, so not in the fork.
        self.pid = os.fork()
        if not self.pid:
            self._become(target, theirs.fileno(), bool(stdin))
        theirs.close()

    def _become(self, target: Sequence[str] | Callable[[], None], channel: int, has_input: bool) -> NoReturn:
        policy, status = self.policy, 1
        try:
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            os.dup2(channel, 0)
            for stream in (1, 2):
                os.dup2(os.open(self._folder / str(stream), os.O_WRONLY | os.O_APPEND), stream)
            os.closerange(3, 1024)
            if has_input:
                os.set_inheritable(os.dup(0), True)  # The watch learns of the end at once when the socket closes.
                os.dup2(os.open(self._folder / "0", os.O_RDONLY), 0)
            os.chdir(self.scratch)
            _set_limits(policy)
            if policy.sandboxed:
                confinement.confine([*SYSTEM_LIBRARIES, *policy.readable], self.scratch, self._rules)
            if callable(target):
                os.environ.clear()
                target()
                status = 0
            else:
                os.execve(target[0], list(target), policy.environment)
        except BaseException:
            os.write(2, traceback.format_exc().encode(errors="replace"))
        finally:
            os._exit(status)

    def put(self, files: Mapping[str, bytes]) -> None:
        """Makes these the only files in the scratch folder."""
        for path in self.scratch.iterdir():
            path.unlink()
        for name, content in files.items():
            (self.scratch / name).write_bytes(content)

    def request(self) -> None:
        for output in self._outputs:
            os.ftruncate(output, 0)
        with suppress(OSError):  # A server that has died is found by the watch.
            self._socket.sendall(b"\n")

    def watch(self, seconds: float) -> ProcessResult:
        """Waits for an answer or the end, for up to `seconds` of CPU time."""
        began, start, exceeded, listening = time.monotonic(), self._spent, None, [self._socket]
        while self.status is None and not exceeded:
            if select.select(listening, [], [], _POLL_SECONDS if listening else _POLL_SECONDS / 50)[0]:
                with suppress(ConnectionError):
                    if self._socket.recv(4096):
                        self._spent = self._cpu_seconds()
                        break
                listening = []
            if self._reap(os.WNOHANG):
                break
            if os.getppid() != _PARENT:
                raise SystemExit
            self._spent = self._cpu_seconds()
            waited = time.monotonic() - began > seconds * self.policy.limits.wall_factor
            exceeded = (
                "CPU time" if self._spent - start > seconds else self._excess() or ("wall time" if waited else None)
            )
        if exceeded:
            self.kill()
        stdout = _text(self._outputs[0], self.policy.limits.file_size)
        stderr = _text(self._outputs[1], self.policy.limits.kept_errors)
        if not exceeded and (self.status == -signal.SIGKILL or (self.policy.may_fork and _CHILD_KILLED.match(stderr))):
            raise HarnessError("A process was killed from outside, probably for want of memory. Use fewer --workers.")
        return ProcessResult(stdout, stderr, exceeded or self._excess(), self.status, self._spent - start)

    def _cpu_seconds(self) -> float:
        return sum(psutil.Process(self.pid).cpu_times()[:2])

    def _excess(self) -> str | None:
        limits = self.policy.limits
        if any(os.fstat(output).st_size >= limits.file_size for output in self._outputs):
            return "output"
        with suppress(OSError, psutil.Error):  # Files and threads come and go while they are counted.
            sizes = [entry.stat().st_size for entry in os.scandir(self.scratch)]
            if max(sizes, default=0) >= limits.file_size:
                return "file size"
            if len(sizes) > limits.files or sum(sizes) > 4 * limits.file_size:
                return "scratch space"
            if self.status is None and psutil.Process(self.pid).num_threads() > limits.threads:
                return "threads"
        return None

    def _reap(self, options: int) -> bool:
        pid, status, usage = os.wait4(self.pid, options)
        if pid:
            self.status, self._spent = os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime
        return bool(pid)

    def kill(self) -> None:
        if self.status is None:
            os.kill(self.pid, signal.SIGKILL)
            with suppress(OSError):  # It may not have made its group yet.
                os.killpg(self.pid, signal.SIGKILL)
            self._reap(0)

    def close(self) -> None:
        self.kill()
        self._socket.close()
        for output in self._outputs:
            os.close(output)
        shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _set_limits(policy: Policy) -> None:
    limits = policy.limits
    caps = {
        resource.RLIMIT_AS: limits.memory,
        resource.RLIMIT_FSIZE: limits.file_size,
        resource.RLIMIT_NOFILE: 128,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_STACK: policy.stack,
    }
    if policy.may_fork:  # The watch does not see a compiler's children.
        caps[resource.RLIMIT_CPU] = round(limits.compile_seconds)
    for kind, cap in caps.items():
        hard = resource.getrlimit(kind)[1]
        cap = cap if hard == resource.RLIM_INFINITY else min(cap, hard)
        try:
            resource.setrlimit(kind, (cap - (kind == resource.RLIMIT_CPU), cap))  # So that SIGXCPU comes first.
        except (OSError, ValueError):  # macOS refuses some, and has no sandbox anyway.
            if policy.sandboxed:
                raise


def _text(descriptor: int, kept: int) -> str:
    """The start and the end of an output."""
    size, half = os.fstat(descriptor).st_size, kept // 2
    if size <= kept:
        return os.pread(descriptor, size, 0).decode(errors="replace")
    return b"\n...\n".join(os.pread(descriptor, half, start) for start in (0, size - half)).decode(errors="replace")
