"""Logs and progress on standard error, and text that a terminal shows rather than obeys."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Protocol

from rich.console import Console

stdout = Console(markup=False, emoji=False, highlight=False)
stderr = Console(markup=False, emoji=False, highlight=False, stderr=True)

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LOG_LINES = 30


def plain(text: str) -> str:
    """Spells out control characters, so that the text stays on its line and starts no escape sequence."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def log(message: str, style: str | None = None) -> None:
    stderr.print(plain(message), style=style, soft_wrap=True)


class Update(Protocol):
    def __call__(self, done: int, detail: str = "") -> None: ...


@contextmanager
def progress(title: str, total: int | None, start: int = 0) -> Iterator[Update]:
    """A bar on a terminal; in a log file, a line every half minute."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn(plain(title), markup=False), BarColumn(None), MofNCompleteColumn(), "{task.description}"
    began = logged = time.monotonic()

    def update(done: int, detail: str = "") -> None:
        nonlocal logged
        now = time.monotonic()
        if total is not None:
            left = timedelta(seconds=round((now - began) * (total - done) / max(done - start, 1)))
            detail = f"{detail}  {left} left".strip()
        bar.update(task, completed=done, description=detail)
        if bar.disable and now - logged > _SECONDS_BETWEEN_LOG_LINES:
            logged = now
            log(f"{title}  {done}/{total or '?'}  {detail}")

    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_interactive) as bar:
        task = bar.add_task("", total=total, completed=start)
        yield update
