"""Confines the calling process for good: Landlock for files, seccomp for all else, and no privileges."""

import ctypes
import os
import platform
import signal
import stat
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

from harness.sandbox import seccomp

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_FILE, _MAKE_FILE, _TRUNCATE = (
    1 << bit for bit in (0, 1, 2, 3, 5, 8, 14)
)
_FOLDERS = 1 << 4 | 1 << 7 | 1 << 13
"""Removing, making and moving between folders."""
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_ADDR_NO_RANDOMIZE = 0x40000

_libc = ctypes.CDLL(None, use_errno=True)


def obstacle() -> str | None:
    """Why this machine can have no sandbox."""
    if sys.platform != "linux":
        return "it needs Linux"
    if platform.machine() not in seccomp.ARCHITECTURES:
        return f"it does not support {platform.machine()}"
    if _landlock_version() < 1:
        return "this kernel lacks Landlock (Linux 5.13 or newer), or a container hides it"
    return None


def confine(readable: Iterable[Path], scratch: Path, common_rules: bytes) -> None:
    _checked(_libc.prctl(_PR_SET_NO_NEW_PRIVS, *_longs(1, 0, 0, 0)))
    _restrict_files(readable, scratch)
    # Root keeps its user id and loses every capability; with no new privileges, exec brings none back.
    header = ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0))
    _checked(_libc.syscall(seccomp.number("capset"), header, bytes(24)))
    _checked(_libc.prctl(_PR_SET_PDEATHSIG, *_longs(signal.SIGKILL)))
    _libc.personality(_ADDR_NO_RANDOMIZE)  # So that a program that reads stray memory reads the same each time.
    rules = seccomp.program(os.getpid(), common_rules)
    buffer = ctypes.create_string_buffer(rules)
    _checked(_libc.prctl(_PR_SET_SECCOMP, *_longs(2), struct.pack("HP", len(rules) // 8, ctypes.addressof(buffer))))


def _restrict_files(readable: Iterable[Path], scratch: Path) -> None:
    # Every right that this kernel knows is handled, and so denied unless a rule grants it.
    handled = 2 ** {1: 13, 2: 14}.get(_landlock_version(), 15) - 1
    ruleset = _checked(_libc.syscall(_CREATE_RULESET, struct.pack("Q", handled), *_longs(8, 0)))
    writing = _READ_FILE | _WRITE_FILE | _TRUNCATE
    rights = dict.fromkeys(readable, _EXECUTE | _READ_FILE | _READ_DIR)
    rights |= {scratch: writing | _READ_DIR | _MAKE_FILE | _REMOVE_FILE | _FOLDERS, Path(os.devnull): writing}
    for path, allowed in rights.items():
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:  # Not every system has every library folder.
            continue
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            allowed &= ~_READ_DIR
        rule = struct.pack("=Qi", allowed & handled, descriptor)
        _checked(_libc.syscall(_ADD_RULE, *_longs(ruleset, 1), rule, *_longs(0)))
        os.close(descriptor)
    _checked(_libc.syscall(_RESTRICT_SELF, *_longs(ruleset, 0)))
    os.close(ruleset)


def _landlock_version() -> int:
    return _libc.syscall(_CREATE_RULESET, None, *_longs(0, 1))


def _longs(*values: int) -> list[ctypes.c_long]:
    return [ctypes.c_long(value) for value in values]


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"cannot enter the sandbox: {os.strerror(ctypes.get_errno())}")
    return result
