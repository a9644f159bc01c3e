"""Python candidates run in forks of a worker that has already made the customary imports."""

import builtins
import linecache
import math
import os
import random
import sys
import sysconfig
import traceback
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from harness.execution.limits import Limits
from harness.execution.processes import Process
from harness.execution.toolchain import Execution, policy

_IMPORTS = """
import numpy as np
import collections, heapq, itertools, math, random, sys
from math import *
from collections import *
"""
_FILE = "candidate.py"


class Python:
    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        self.version = f"Python {sys.version.split()[0]}, numpy {version('numpy')}"
        spec = find_spec("numpy")
        numpy = Path(spec.origin).parent if spec and spec.origin else Path(os.devnull)
        library = Path(sysconfig.get_path("stdlib"))
        self.policy = policy([library, library.parent, numpy, numpy.with_suffix(".libs")], limits, sandboxed)

    def prepare(self, cache_dir: Path) -> None:
        """There is nothing to build."""

    def execute(self, program: str, seconds: float, extend: Callable[[], float] | None) -> Execution:
        with Process(partial(_run, program, _customary_names()), self.policy) as process:
            return Execution(True, process.watch(seconds, extend))


@cache
def _customary_names() -> dict[str, Any]:
    """What the published evaluator imports, less `math.pow`, which would hide the built-in."""
    names: dict[str, Any] = {}
    exec(_IMPORTS, names)
    return {name: value for name, value in names.items() if not hasattr(builtins, name) and name[0] != "_"}


def _run(program: str, names: dict[str, Any]) -> None:
    """In the sandbox."""
    sys.stdin, sys.stdout = os.fdopen(0, closefd=False), os.fdopen(1, "w", errors="replace", closefd=False)
    sys.setrecursionlimit(1000 + len(list(traceback.walk_stack(sys._getframe()))))
    random.seed(0)
    write = partial(os.write, os.dup(1))
    # The script keeps the built-ins and the output as they are now, whatever the candidate rebinds.
    script = {"__name__": "__main__", "__builtins__": dict(vars(builtins)), "_load": _load, **names}
    script["_report"] = lambda line: write(f"{line}\n".encode())
    try:
        exec(compile(program, "test.py", "exec"), script)
    except BaseException as error:
        trace = traceback.TracebackException.from_exception(error, limit=-6)
        trace.stack[:] = [frame for frame in trace.stack if frame.filename == _FILE]
        os.write(2, "".join(["\n", *trace.format(chain=False)]).encode(errors="replace"))


def _load(code: str, entry: str, script: dict[str, Any]) -> Callable[..., Any]:
    """The candidate's entry function, from a module that has the script's imports and nothing else of it."""
    module = sys.modules["candidate"] = ModuleType("candidate")
    vars(module).update({name: value for name, value in script.items() if not name.startswith(("_", "f_gold"))})
    linecache.cache[_FILE] = len(code), None, code.splitlines(keepends=True), _FILE
    exec(compile(code, _FILE, "exec"), vars(module))
    function = eval(entry, vars(module))
    return lambda *arguments: _genuine(function(*arguments))


def _genuine(result: Any) -> Any:
    """A result that decides its own comparison becomes NaN, which equals nothing."""
    rigged = any(isinstance(getattr(type(result), name, None), FunctionType) for name in ("__eq__", "__abs__"))
    return math.nan if rigged and type(result) not in (Fraction, Counter) else result
