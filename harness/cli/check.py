from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from harness.cli import options
from harness.core import HarnessError

_KINDS = "negative, rounding, exception, empty, overflow or unicode"


def check(
    source: Annotated[Path, Argument(help="A file or a folder, in Python, Java, C++, Go, Rust or JavaScript.")],
    translation: Annotated[Path, Argument(help="The same in any of those languages.")],
    function: Annotated[str | None, Option(metavar="NAME", help="Check only this function of the source.")] = None,
    ignore: Annotated[list[str] | None, Option(metavar="KIND", help=f"Accept a kind of difference: {_KINDS}.")] = None,
    inputs: Annotated[
        Path | None, Option(metavar="FILE", help="JSON Lines of `function` and `arguments` to try too.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print a line of JSON for each function.")] = False,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML too.")] = None,
    workers: options.Workers = None,
    no_sandbox: options.NoSandbox = False,
    cache_dir: options.CacheDir = None,
) -> None:
    """Check that a translation behaves like its source. Exits 1 if a function differs or is missing."""
    import harness
    from harness.support.terminal import stdout
    from harness_leaderboard.reports.check import as_junit, render_check

    results = harness.check(
        source,
        translation,
        function=function,
        ignore=options.listed(",".join(ignore or [])),
        inputs=inputs,
        workers=workers,
        sandbox=not no_sandbox,
        cache_dir=cache_dir,
    )
    if json:
        print("\n".join(dumps(asdict(each)) for each in results))
    else:
        stdout.print(render_check(results))
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_bytes(as_junit(results))
    verdicts = {each.verdict for each in results}
    if verdicts == {"unchecked"}:
        raise HarnessError("No function could be checked.")
    raise Exit(int(bool(verdicts & {"differs", "missing"})))
