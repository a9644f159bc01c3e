import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from harness.cli import options


def export(
    run: Annotated[str, Argument(help="A run's folder, or a system's name.")],
    folder: Annotated[Path, Argument(help="A new folder.")],
    runs_dir: options.RunsDir = Path("runs"),
    cache_dir: options.CacheDir = None,
) -> None:
    """Copy a run's trained model to a folder that works anywhere, as --system FOLDER."""
    import harness
    from harness.support.terminal import log

    stored = harness.export(run, folder, runs_dir=runs_dir, cache_dir=cache_dir)
    log(f"Stored. Use it with --system {shlex.quote(str(stored.resolve()))}")
