"""A user's own system, task or metric: a function in a file, or one that an installed package declares."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import metadata, util
from pathlib import Path
from typing import Any, Literal

from harness.core import HarnessError
from harness.support.files import file_digest
from harness.support.text import one_line

Kind = Literal["system", "task", "metric"]

_IN_FILE = re.compile(r"(.+\.py):(\w+)")


@dataclass(frozen=True)
class Plugin:
    name: str
    function: Callable[..., Any]
    version: str
    """Changes with the file that defines it, and with its package's version."""

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.function).parameters)


def installed(kind: Kind) -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in _entry_points(*sys.path).select(group=f"harness.{kind}s")}


@cache
def _entry_points(*folders: str) -> Any:
    """Finding them reads a file of every installed package."""
    return metadata.entry_points()


def find_plugin(name: str, kind: Kind) -> Plugin | None:
    """`name` is `file.py:function`, or an entry point's."""
    if match := _IN_FILE.fullmatch(name):
        path = Path(match[1]).expanduser().resolve()
        if not path.is_file():
            raise HarnessError(f"{match[1]} does not exist.")
        function = getattr(_imported(path), match[2], None)
        name, version = match[2], file_digest(path)[:12]
    elif point := installed(kind).get(name):
        with plugin_errors(name):
            function = point.load()
        version = (
            f"{point.dist and point.dist.version}+{file_digest(Path(inspect.getfile(sys.modules[point.module])))[:12]}"
        )
    else:
        return None
    if not callable(function):
        raise HarnessError(f"The {kind} {name} is not a function of {match[1] if match else 'its package'}.")
    return Plugin(name, function, version)


@contextmanager
def plugin_errors(name: str, scrub: Callable[[str], str] = str) -> Iterator[None]:
    """Turns a fault in a plug-in's code into a message that says where it is."""
    try:
        yield
    except HarnessError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {scrub(one_line(error))[:300]}"
        raise HarnessError(f"{name} failed at {frame.filename}, line {frame.lineno}: {cause}") from (
            error if scrub is str else None
        )


def _imported(path: Path) -> Any:
    name = f"harness_plugin_{file_digest(path)[:12]}"
    if name not in sys.modules:
        specification = util.spec_from_file_location(name, path)
        assert specification
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # For the files beside it.
        sys.modules[name] = module = util.module_from_spec(specification)
        try:
            with plugin_errors(path.name):
                exec(compile(path.read_bytes(), path, "exec"), vars(module))  # Cached bytecode can be a second stale.
        except HarnessError:
            del sys.modules[name]
            raise
    return sys.modules[name]
