import platform
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

from harness.cli import options
from harness.core import HarnessError

_LIBRARIES = ("code-harness", "torch", "transformers", "adapters", "datasets")


def doctor(data_dir: options.DataDir = None, cache_dir: options.CacheDir = None) -> None:
    """Check the installation, the hardware, the cache, the data and the toolchains. Exits 1 if a check fails."""
    from importlib.metadata import version

    from rich.table import Table
    from rich.text import Text

    from harness.api.doctor import check_execution, describe_hardware
    from harness.api.folders import cache_folder, data_source
    from harness.languages import EXECUTABLE
    from harness.support.terminal import plain, stdout

    checks: dict[str, Callable[[], str]] = {
        "python": platform.python_version,
        **{library: partial(version, library) for library in _LIBRARIES},
        "hardware": lambda: "; ".join(f"{name}: {value}" for name, value in describe_hardware().items()),
        "cache": lambda: _writable(cache_folder(cache_dir)),
        "data": lambda: data_source(data_dir).check(),
        **{f"run {name}": partial(check_execution, name, cache_dir) for name in EXECUTABLE},
    }
    table, failed = Table.grid(padding=(0, 2)), False
    for _ in range(3):
        table.add_column(overflow="fold")
    for name, check in checks.items():
        try:
            table.add_row(Text("ok", "green"), name, plain(check()))
        except (HarnessError, OSError, ImportError) as error:
            table.add_row(Text("fail", "red"), name, plain(str(error)))
            failed = True
    stdout.print(table)
    raise typer.Exit(int(failed))


def _writable(folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder):
        return f"{folder}, {shutil.disk_usage(folder).free / 2**30:.0f} GiB free"
