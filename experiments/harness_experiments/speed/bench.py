"""What every row is given."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.api.folders import data_source
from harness.core import Split
from harness_tasks.catalog import find_task
from harness_tasks.data_files import DataFiles


@dataclass(frozen=True)
class Bench:
    quick: bool
    data_dir: Path
    tokenizer: str
    evaluator: Path | None
    scratch: Path = field(compare=False)
    """Removed when the row ends."""

    def size(self, usual: Any, quick: Any) -> Any:
        return quick if self.quick else usual

    def split(self, task: str) -> Split:
        chosen, benchmark = find_task(task)
        return benchmark.load(chosen, "test", DataFiles(data_source(self.data_dir), self.scratch))

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def summaries(self, language: str) -> tuple[Path, Path]:
        """CodeBERT's stored outputs for a test split, and their references."""
        stem = f"outputs/summarization/codebert.{language}.test"
        return self.data_dir / f"{stem}.output", self.data_dir / f"{stem}.gold"

    def translations(self, task: str) -> list[Path]:
        return [self.data_dir / f"outputs/translation/{system}.{task}.jsonl" for system in ("transcoder", "chatgpt")]
