"""A trained system in a folder that needs no cache, no data and no network."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from harness.core import HarnessError, Plan
from harness.files import SIZES, file_digest
from harness.records import DataRecord, Run
from harness.stages import StageCache
from harness_baselines import labs, recipes
from harness_baselines.configured import Job
from harness_baselines.labs.translation import route
from harness_baselines.settings import Beam, Precision, Settings

FORMAT = 1
_RECORD = "system.json"


class ExportedSettings(Settings):
    beam: Beam
    """Beam size"""
    precision: Precision
    """auto, fp32, bf16 or fp16"""


class Exported(BaseModel):
    format: int = FORMAT
    path: Path = Field(exclude=True)
    system: str
    task: str
    translates: bool
    direction: tuple[str, str] | None = None
    """Of a translator that learned from pairs, and so only that one."""
    settings: dict[str, Any]
    notes: list[str]
    training_data: list[DataRecord]
    files: dict[str, str]
    """Each other file's SHA-256."""

    @classmethod
    def load(cls, path: Path) -> "Exported":
        if not (path / _RECORD).is_file():
            raise HarnessError(f"{path} was not made by `harness export`. For a transformers model, write hf:{path}.")
        try:
            record = json.loads((path / _RECORD).read_bytes())
            if record["format"] > FORMAT:
                raise HarnessError(f"{path} has export format {record['format']}, which needs a newer harness.")
            return cls.model_validate({**record, "path": path})
        except (ValidationError, ValueError, LookupError, TypeError, RecursionError):
            raise HarnessError(f"{path / _RECORD} is damaged. Export the run again.") from None

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def decoding(self) -> dict[str, Any]:
        return {key: self.settings[key] for key in ExportedSettings.model_fields}

    def plan(self, job: Job[ExportedSettings]) -> Plan:
        for name, digest in self.files.items():
            if not (self.path / name).is_file() or file_digest(self.path / name) != digest:
                raise HarnessError(f"{self.path / name} is missing or damaged. Copy the folder again.")
        beam, precision, model = job.settings.beam, job.settings.precision, self.path / "model"
        if self.translates:
            names = ("source_length", "target_length") if self.direction else ("length", "output_length")
            length, output_length = (self.settings[name] for name in names)
            languages = route(job.task, self.system == "sumgen")
            recipe = recipes.Translating(languages, length, output_length, beam, precision)
            plan = labs.plan("translating:predict", recipe, self.path / "backbone", model)
        else:
            summarizing = recipes.Summarizing(job.task.language, beam, precision)
            plan = labs.plan("prediction:predict", summarizing, self.path / "backbone", model)
        changed = tuple(f"{key}=" for key, value in job.settings if value != self.settings[key])
        return replace(
            plan,
            decoding={**plan.decoding, "files": self.files},
            notes=[f"{self.system} from {self.task}", *(note for note in self.notes if not note.startswith(changed))],
            training_data=[data.model_dump() for data in self.training_data],
        )


def export(run: Run, cache: StageCache, folder: Path) -> None:
    if not run.trained:
        raise HarnessError(f"{run.path} is not a run of a system that was trained here.")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise HarnessError(f"{folder} already exists. Give a new folder.")
    backbone, model = (cache.stored(stage.key, stage.name) for stage in (run.stages[0], run.stages[-2]))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        draft = Path(scratch, "export")
        shutil.copytree(model, draft / "model", ignore=shutil.ignore_patterns("stage.json", SIZES))
        adapted = (model / "adapters").exists()
        if (
            adapted or not run.target
        ):  # Only adapters need the backbone's weights. Other summarizers need its tokenizer.
            unused = [] if adapted else ["*.safetensors"]
            shutil.copytree(backbone, draft / "backbone", ignore=shutil.ignore_patterns("stage.json", SIZES, *unused))
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        record = Exported(
            path=folder,
            system=run.system,
            task=run.task,
            translates=bool(run.target),
            direction=(run.language, run.target) if run.target and "target_length" in run.settings else None,
            settings=run.settings,
            notes=[note for note in run.notes if not note.startswith("first ")],  # That one is of --limit.
            training_data=run.training_data,
            files={path.relative_to(draft).as_posix(): file_digest(path) for path in files},
        )
        (draft / _RECORD).write_text(record.model_dump_json(indent=2), encoding="utf-8")
        draft.replace(folder)
