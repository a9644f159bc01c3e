"""Small results, each a JSON file that is named after the hash of its key."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.core import fingerprint


@dataclass(frozen=True)
class CachedResult:
    path: Path

    @classmethod
    def of(cls, folder: Path, key: Sequence[Any]) -> "CachedResult":
        digest = fingerprint(key)
        return cls(folder / digest[:2] / f"{digest}.json")

    def read(self) -> Any:
        """Returns None if it is absent or half-written."""
        with suppress(OSError, ValueError):
            return json.loads(self.path.read_bytes())
        return None

    def write(self, value: Any) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps(value))
