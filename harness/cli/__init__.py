"""The `harness` command. Each command imports the API when it is called, so that help is instant."""

import atexit
import gc
import signal
import sys

import typer

from harness.cli import (
    apply,
    attention,
    audit,
    cache,
    compare,
    data,
    demo,
    doctor,
    errors,
    export,
    leaderboard,
    listing,
    probe,
    run,
    score,
    show,
    sweep,
)
from harness.core import HarnessError

app = typer.Typer(
    help="Train, score and rank code summarization and translation systems.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(run.run)
app.command()(sweep.sweep)
app.command()(score.score)
app.command()(leaderboard.leaderboard)
app.command()(compare.compare)
app.command()(errors.errors)
app.command()(show.show)
app.command()(attention.attention)
app.command()(audit.audit)
app.command()(probe.probe)
app.command()(export.export)
app.command()(apply.apply)
app.add_typer(data.app, name="data")
app.add_typer(cache.app, name="cache")
app.command("list")(listing.listing)
app.command()(doctor.doctor)
app.command()(demo.demo)


def _skip_last_collection() -> None:
    """It is a large part of a quick command. But from 2.15, torch reports what was not collected as leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


def main() -> None:
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    atexit.register(_skip_last_collection)
    for number in (signal.SIGTERM, signal.SIGHUP):  # Unwinding ends the processes that a command has started.
        if signal.getsignal(number) is signal.SIG_DFL:  # `nohup` ignores the second.
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="harness")
    except (HarnessError, OSError) as error:
        from harness.terminal import log, stderr

        stderr.quiet = False  # Any of the processes that `torchrun` started may be the one that fails.
        log(f"Error: {error}", "red")
        sys.exit(2)
