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
    check,
    compare,
    data,
    demo,
    doctor,
    errors,
    export,
    leaderboard,
    listing,
    options,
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
app.command(cls=options.Command)(run.run)
app.command(cls=options.Command)(sweep.sweep)
app.command(cls=options.Command)(score.score)
app.command(cls=options.Command)(check.check)
app.command(cls=options.Command)(leaderboard.leaderboard)
app.command(cls=options.Command)(compare.compare)
app.command(cls=options.Command)(errors.errors)
app.command(cls=options.Command)(show.show)
app.command(cls=options.Command)(attention.attention)
app.command(cls=options.Command)(audit.audit)
app.command(cls=options.Command)(probe.probe)
app.command(cls=options.Command)(export.export)
app.command(cls=options.Command)(apply.apply)
app.add_typer(data.app, name="data")
app.add_typer(cache.app, name="cache")
app.command("list", cls=options.Command)(listing.listing)
app.command(cls=options.Command)(doctor.doctor)
app.command(cls=options.Command)(demo.demo)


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
        from harness.support.terminal import log, stderr

        stderr.quiet = False  # Any of the processes that `torchrun` started may be the one that fails.
        log(f"Error: {error}", "red")
        sys.exit(2)
