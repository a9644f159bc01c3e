"""The stage cache: one folder for each key, locked while it is built and published by a rename."""

import gc
import json
import time
from functools import partial
from pathlib import Path
from typing import Any

from harness.cache.folders import build_once, draft_of, is_whole
from harness.core import HarnessError, Stage, StageContext
from harness.support.process_group import SINGLE_PROCESS, ProcessGroup
from harness.support.terminal import log

FORMAT = 1
_SECONDS_OF_A_LARGE_MODEL = 10


class StageCache:
    def __init__(self, cache_dir: Path, processes: ProcessGroup = SINGLE_PROCESS, reuse: bool = False) -> None:
        self.root, self.processes, self.reuse = cache_dir / "stages", processes, reuse
        self._agreed: set[str] = set()

    def folder(self, stage: Stage) -> Path:
        return self.root / stage.key

    def stored(self, key: str) -> Path:
        """Returns the folder of a stage that a run names."""
        if not is_whole(self.root / key):
            raise HarnessError(f"The run's stage {key} is not in {self.root}. Pass its --cache-dir, or run it again.")
        return self.root / key

    def is_cached(self, stage: Stage) -> bool:
        return is_whole(self.folder(stage))

    def state(self, stage: Stage) -> str:
        if self.is_cached(stage):
            return "cached"
        return "will resume" if draft_of(self.folder(stage)).exists() else "will run"

    def report(self, stage: Stage) -> dict[str, Any]:
        return json.loads((self.folder(stage) / "stage.json").read_bytes())["report"]

    def need(self, stage: Stage) -> Path:
        """The stage's folder. Its parents are built only if it asks for them.

        All processes must ask in the same order for the stages that they build together. The main one holds the lock.
        """
        folder = self.folder(stage)
        processes = self.processes if stage.on_device and stage.key not in self._agreed else SINGLE_PROCESS
        if processes.is_main:
            waiting = partial(log, f"Waiting for another process to finish: {stage.name}")
            build_once(folder, partial(self._build, stage, processes), waiting)
            processes.broadcast(None)
        else:
            while draft := processes.broadcast(None):
                processes.broadcast(stage.build(StageContext(stage.name, draft, self.need, processes, self.reuse)))
        self._agreed.add(stage.key)
        return folder

    def _build(self, stage: Stage, processes: ProcessGroup, draft: Path) -> None:
        if self.folder(stage).with_suffix(".damaged").exists():
            log(f"The cached {stage.name} was damaged, and is made again", "yellow")
        parents = [parent.key for parent in stage.parents]
        (draft / "stage.json").write_text(json.dumps({"name": stage.name, "parents": parents}))
        began = time.monotonic()
        report = (
            processes.broadcast(
                stage.build(StageContext(stage.name, processes.broadcast(draft), self.need, processes, self.reuse))
            )
            or {}
        )
        record = {
            "format": FORMAT,
            "name": stage.name,
            "settings": None if stage.private else stage.settings,
            "parents": parents,
            "report": {"seconds": time.monotonic() - began, **report},
        }
        (draft / "stage.json").write_text(json.dumps(record))
        if time.monotonic() - began > _SECONDS_OF_A_LARGE_MODEL:
            gc.collect()  # A model's reference cycles would hold its memory through the next stage.
