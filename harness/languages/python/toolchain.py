"""Python candidates run in forks of a worker that has already made the customary imports."""

import builtins
import linecache
import os
import random
import sys
import sysconfig
import threading
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from harness.languages.python import calls
from harness.sandbox.limits import Limits
from harness.sandbox.process import Policy, Process, ProcessResult
from harness.sandbox.syscalls import SOCKET_PAIR
from harness.sandbox.toolchain import Artifact, Toolchain, policy

_IMPORTS = """
import numpy as np
import collections, heapq, itertools, math, random, sys
from math import *
from collections import *
"""
_FILE = "candidate.py"


class Python(Toolchain):
    proof = """print(_load("def f(): return np.str_('proved')", "f", globals())())"""

    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        self.version = f"Python {sys.version.split()[0]}, numpy {version('numpy')}"
        spec = find_spec("numpy")
        numpy = Path(spec.origin).parent if spec and spec.origin else Path(os.devnull)
        library = Path(sysconfig.get_path("stdlib"))
        # asyncio makes a socket pair.
        self.policy = policy(
            [library, library.parent, numpy, numpy.with_suffix(".libs")], SOCKET_PAIR, limits, sandboxed
        )

    def prepare(self, cache_dir: Path) -> None:
        """There is nothing to build."""

    def build(self, program: str) -> "_Script":
        """A syntax error is found when the program runs, and counts as a runtime error."""
        return _Script(program, self.policy)


@dataclass
class _Script(Artifact):
    program: str
    policy: Policy

    def run(self, stdin: bytes, seconds: float) -> ProcessResult:
        with Process(partial(_run, self.program, _customary_names()), self.policy, stdin=stdin) as process:
            return process.watch(seconds)


TOOLCHAIN = Python


@cache
def _customary_names() -> dict[str, Any]:
    """What the published evaluator imports, less `math.pow`, which would hide the built-in."""
    names: dict[str, Any] = {}
    exec(_IMPORTS, names)
    return {name: value for name, value in names.items() if not hasattr(builtins, name) and name[0] != "_"}


def _run(program: str, names: dict[str, Any]) -> None:
    """Runs in the sandbox."""
    sys.stdin, sys.stdout = os.fdopen(0, closefd=False), os.fdopen(1, "w", errors="replace", closefd=False)
    sys.setrecursionlimit(1000 + len(list(traceback.walk_stack(sys._getframe()))))
    output, has_failed = sys.stdout, False
    random.seed(0)
    # The test keeps the built-ins as they are now, whatever the candidate rebinds.
    script = {"__name__": "__main__", "__builtins__": dict(vars(builtins)), **names}
    script |= {"_load": _load, "_main": _main, "_provide": _provide, "_calls": calls.Calls()}
    try:
        exec(compile(program, "test.py", "exec"), script)
    except BaseException as error:
        trace = traceback.TracebackException.from_exception(error, limit=-6)
        trace.stack[:] = [frame for frame in trace.stack if frame.filename == _FILE]
        os.write(2, "".join(["\n", *trace.format(chain=False)]).encode(errors="replace"))
        has_failed = not isinstance(error, SystemExit) or bool(error.code)
    for stream in (sys.stdout, output):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    os._exit(has_failed)


def _main(code: str) -> None:
    """Runs the code as `python FILE` would, with no customary import."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    sys.argv = [_FILE]
    _execute(code, module)
    for thread in threading.enumerate():
        if thread is not threading.current_thread() and not thread.daemon:
            thread.join()


def _provide(modules: dict[str, str]) -> None:
    """Makes these texts importable by their names, through an archive in the scratch folder."""
    packages = {name.rsplit(".", depth)[0] for name in modules for depth in range(1, name.count(".") + 1)}
    with zipfile.ZipFile("modules.zip", "w") as archive:
        for name in packages | modules.keys():
            archive.writestr(
                name.replace(".", "/") + ("/__init__.py" if name in packages else ".py"), modules.get(name, "")
            )
    sys.path.insert(0, "modules.zip")


def _execute(code: str, module: ModuleType) -> None:
    linecache.cache[_FILE] = len(code), None, code.splitlines(keepends=True), _FILE
    exec(compile(code, _FILE, "exec"), vars(module))


def _load(code: str, entry: str, names: dict[str, Any]) -> Callable[..., Any]:
    """Returns the candidate's entry function, from a module of its own that starts with the public ones of `names`."""
    module = sys.modules["candidate"] = ModuleType("candidate")
    vars(module).update({name: value for name, value in names.items() if not name.startswith("_")})
    _execute(code, module)
    return eval(entry, vars(module))
