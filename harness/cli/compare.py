from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli import options


def compare(
    a: Annotated[str, Argument(help="A run's folder, or a system's name.")],
    b: Annotated[str, Argument(help="Another, of the same task and split.")],
    metric: Annotated[str | None, Option(help="What examples move by. By default, the task's main metric.")] = None,
    examples: Annotated[int, Option(min=0, help="How many to show of those that gain most, and lose most.")] = 5,
    json: Annotated[bool, Option("--json", help="Print one object, unrounded.")] = False,
    runs_dir: options.RunsDir = Path("runs"),
) -> None:
    """Test whether B differs from A, and show the examples that moved most."""
    import harness
    from harness.support.terminal import stdout

    result = harness.compare(a, b, metric=metric, examples=examples, runs_dir=runs_dir)
    if json:
        print(dumps(asdict(result) | {"a": str(result.a.path), "b": str(result.b.path)}))
    else:
        stdout.print(result)
