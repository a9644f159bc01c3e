from collections.abc import Iterable, Sequence
from typing import Annotated

from typer import Argument


def listing(
    system: Annotated[str | None, Argument(help="Show this system's settings, or this benchmark's tasks.")] = None,
) -> None:
    """List the tasks, systems, metrics, presets and sweeps, or one system's settings."""
    from harness.api.listing import listing as descriptions_by_kind
    from harness_baselines.catalog import SYSTEMS, find_system
    from harness_tasks.catalog import TASKS, tasks_named

    if system is None:
        for kind, descriptions in descriptions_by_kind().items():
            _print(kind.title(), descriptions.items())
    elif (tasks := tasks_named(system)) != [system] and system not in SYSTEMS:
        _print("Task", ((name, TASKS[name].description) for name in tasks))
    else:
        _print("Setting", find_system(system)[1].describe_settings())


def _print(title: str, rows: Iterable[Sequence[str]]) -> None:
    from rich.table import Table

    from harness.support.terminal import stdout

    table = Table(box=None, pad_edge=False)
    table.add_column(title, style="cyan", min_width=16, no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    stdout.print(table, "")
