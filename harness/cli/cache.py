from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from harness.cli import options

if TYPE_CHECKING:
    from harness.cache.cleaning import CacheEntry

app = Typer(help="List and clean the cache.", no_args_is_help=True)


@app.command("list", cls=options.Command)
def list_(cache_dir: options.CacheDir = None) -> None:
    """List what the cache holds, largest first."""
    import harness
    from harness.api.folders import cache_folder

    _print(harness.cache_entries(cache_dir), f"In {cache_folder(cache_dir)}")


@app.command(cls=options.Command)
def clean(
    names: Annotated[
        list[str] | None, Argument(help="Also these: names from the list, or kinds such as stages.")
    ] = None,
    unfinished: Annotated[
        bool, Option("--unfinished", help="Also interrupted stages, with their checkpoints.")
    ] = False,
    unused: Annotated[bool, Option("--unused", help="Also untrained stages that no run in --runs-dir names.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would go.")] = False,
    runs_dir: options.RunsDir = Path("runs"),
    cache_dir: options.CacheDir = None,
) -> None:
    """Remove what is damaged. Whatever is being built stays."""
    import harness

    gone = harness.clean_cache(
        names or (), unfinished=unfinished, unused=unused, dry_run=dry_run, runs_dir=runs_dir, cache_dir=cache_dir
    )
    _print(gone, "Would remove" if dry_run else "Removed")


def _print(entries: Sequence["CacheEntry"], title: str) -> None:
    from rich.filesize import decimal
    from rich.table import Column, Table

    from harness.support.terminal import plain, stdout

    table = Table(
        Column("Name", no_wrap=True), "State", Column("Size", justify="right"), "Content", box=None, pad_edge=False
    )
    for name, state, size, content in sorted(entries, key=lambda entry: -entry.bytes):
        table.add_row(plain(name), state, decimal(size), plain(content))
    if entries:
        stdout.print(table)
    stdout.print(plain(f"{title}: {decimal(sum(entry.bytes for entry in entries))}"), soft_wrap=True)
