"""The stage cache: one folder for each key, locked while it is built and published by a rename."""

import json
import os
import time
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from harness.core import Stage, Workspace
from harness.terminal import log

FORMAT = 1


class StageCache:
    def __init__(self, cache_dir: Path) -> None:
        self.root = cache_dir / "stages"

    def folder(self, stage: Stage) -> Path:
        return self.root / stage.key

    def is_cached(self, stage: Stage) -> bool:
        return self.folder(stage).is_dir()

    def is_started(self, stage: Stage) -> bool:
        return any(self._draft(stage).glob("*"))

    def report(self, stage: Stage) -> dict[str, Any]:
        return json.loads((self.folder(stage) / "stage.json").read_bytes())["report"]

    def need(self, stage: Stage) -> Path:
        """The stage's folder. Its parents are built only if it asks for them."""
        if not self.is_cached(stage):
            self.root.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder(stage).with_suffix(".lock"))
            try:
                held = lock.acquire(blocking=False)
            except Timeout:
                log(f"Waiting for another process to finish: {stage.name}")
                held = lock.acquire()
            with held:
                if not self.is_cached(stage):
                    self._build(stage)
        return self.folder(stage)

    def _draft(self, stage: Stage) -> Path:
        return self.folder(stage).with_suffix(".partial")

    def _build(self, stage: Stage) -> None:
        draft, began = self._draft(stage), time.monotonic()
        draft.mkdir(exist_ok=True)
        report = stage.build(Workspace(stage.name, draft, self.need)) or {}
        record = {
            "format": FORMAT,
            "name": stage.name,
            "settings": stage.settings,
            "parents": [parent.key for parent in stage.parents],
            "report": {"seconds": time.monotonic() - began, **report},
        }
        (draft / "stage.json").write_text(json.dumps(record))
        for path in draft.rglob("*"):  # A power cut must not leave a published folder of empty files.
            if path.is_file():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
        draft.rename(self.folder(stage))
        for scratch in self.folder(stage).glob(".*"):  # Checkpoints go only once nothing can need them.
            scratch.unlink()
