"""When to ask again a system whose weights the harness cannot see: a plug-in, a program or an endpoint.

Nothing shows whether such a system has changed, so its stored predictions serve only the run that they were made for.
Each attempt is a stage of its own, and a file beside the first one names the latest.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.cache.stages import StageCache
from harness.core import HarnessError, Stage, StageContext
from harness.runs.records import Run
from harness.support.files import replacing

FORMAT = 1


class Attempt:
    """The latest, if it is unfinished or the cache is told to reuse it, and otherwise a new one."""

    def __init__(self, first: Stage, cache: StageCache) -> None:
        self._first, self._file = first, cache.folder(first).with_suffix(".attempt")
        self._number, finished = 0, True
        with suppress(OSError, ValueError, LookupError):
            latest = json.loads(self._file.read_bytes())
            self._number, finished = (
                latest["number"],
                latest["run"] is not None and not _is_pending(Path(latest["run"])),
            )
        if finished and not cache.reuse and cache.is_cached(self.stage):
            self._number += 1

    @property
    def stage(self) -> Stage:
        settings = {**self._first.settings, "attempt": self._number} if self._number else self._first.settings
        return replace(self._first, settings=settings, build=self._build, private=True)

    def ends_in(self, run: Path) -> None:
        """It is finished as soon as the run in this folder waits for no score."""
        self._record(str(run.resolve()))

    def _build(self, context: StageContext) -> Mapping[str, Any] | None:
        self._record(None)
        return self._first.build(context)

    def _record(self, run: str | None) -> None:
        with replacing(self._file) as file:
            file.write(json.dumps({"format": FORMAT, "number": self._number, "run": run}).encode())


def _is_pending(run: Path) -> bool:
    with suppress(HarnessError):
        return bool(Run.load(run).pending)
    return False
