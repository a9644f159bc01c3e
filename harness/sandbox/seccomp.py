"""The seccomp program of a sandboxed process. A system call that it does not name fails."""

import errno
import fcntl
import platform
import signal
import struct
import termios
from collections.abc import Sequence
from functools import cache

from harness.sandbox.syscalls import HARMLESS, RESTRICTED, SystemCalls

ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
"""Each one's column in the system call tables, and its AUDIT_ARCH."""

_LOAD, _EQUALS, _HAS_BITS, _RETURN = 0x20, 0x15, 0x45, 0x06
_CLONE_THREAD, _PR_SET_NAME = 0x10000, 15


def _instruction(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


_ALLOW = _instruction(_RETURN, 0x7FFF0000)
_DENY = _instruction(_RETURN, 0x50000 | errno.EPERM)


def _when(test: int, value: int, then: bytes) -> bytes:
    return _instruction(test, value, 0, len(then) // 8) + then


def _argument(index: int, values: Sequence[int], then: bytes, otherwise: bytes = _DENY, high: bool = False) -> bytes:
    load = _instruction(_LOAD, 16 + 8 * index + 4 * high)
    return load + b"".join(_when(_EQUALS, value, then) for value in values) + otherwise


def number(name: str, table: SystemCalls = HARMLESS | RESTRICTED) -> int | None:
    return table[name][ARCHITECTURES[platform.machine()][0]]


def _call(call: int | None, then: bytes) -> bytes:
    return b"" if call is None else _when(_EQUALS, call, then)


@cache
def common_rules(*allowed: int | None) -> bytes:
    """Returns the rules that do not depend on the process. `allowed` are the numbers of a toolchain's own calls."""
    rules = dict.fromkeys(HARMLESS, _ALLOW) | {
        # libc falls back to clone, whose flags, unlike clone3's, a filter can see.
        "clone3": _instruction(_RETURN, 0x50000 | errno.ENOSYS),
        "clone": _instruction(_LOAD, 16) + _when(_HAS_BITS, _CLONE_THREAD, _ALLOW) + _DENY,
        # It can reserve disk past the cap on a file's size. Linkers do without it when told this.
        "fallocate": _instruction(_RETURN, 0x50000 | errno.EOPNOTSUPP),
        # Limits can be read, not set.
        "prlimit64": _argument(2, [0], _argument(2, [0], _ALLOW, high=True)),
        # No F_SETOWN, which would send signals to another process.
        "fcntl": _argument(1, [*range(fcntl.F_SETFL + 1), fcntl.F_DUPFD_CLOEXEC], _ALLOW),
        "ioctl": _argument(
            1, [termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONREAD, termios.FIONBIO], _ALLOW
        ),
        "prctl": _argument(0, [_PR_SET_NAME], _ALLOW),
    }
    own = b"".join(_call(call, _ALLOW) for call in allowed)  # The first rule that fits decides.
    return own + b"".join(_call(number(name), then) for name, then in rules.items())


def program(pid: int, common: bytes) -> bytes:
    architecture = _instruction(_LOAD, 4) + _instruction(_EQUALS, ARCHITECTURES[platform.machine()][1], 1) + _DENY
    # A process may signal itself, as abort() does. SIGKILL is left to mean that the machine ran out of memory.
    signals = _call(number("tgkill"), _argument(0, [pid], _argument(2, [signal.SIGKILL], _DENY, otherwise=_ALLOW)))
    return architecture + _instruction(_LOAD, 0) + signals + common + _DENY
