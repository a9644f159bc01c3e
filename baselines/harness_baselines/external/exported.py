"""A trained system in a folder that needs no cache, no data and no network."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from harness.cache.folders import SIZES
from harness.cache.stages import StageCache
from harness.core import HarnessError, Plan
from harness.runs.records import DataRecord, Run
from harness.support.files import file_digest
from harness.support.versioned import read_model
from harness_baselines.settings import Beam, Precision, Settings
from harness_baselines.summarizers.planner import summarizing
from harness_baselines.summarizers.recipes import Summarizing
from harness_baselines.system import Setup
from harness_baselines.translators.planner import route, translating
from harness_baselines.translators.recipes import Translating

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
    """The two languages of a translator that learned from pairs, and so knows only that direction."""
    settings: dict[str, Any]
    notes: list[str]
    training_data: list[DataRecord]
    files: dict[str, str]
    """Each other file's SHA-256."""

    @classmethod
    def load(cls, path: Path) -> "Exported":
        if not (path / _RECORD).is_file():
            raise HarnessError(f"{path} was not made by `harness export`. For a transformers model, write hf:{path}.")
        return read_model(cls, path / _RECORD, FORMAT, "Export the run again.")

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def decoding(self) -> dict[str, Any]:
        return {key: self.settings[key] for key in ExportedSettings.model_fields}

    def plan(self, setup: Setup[ExportedSettings]) -> Plan:
        for name, digest in self.files.items():
            if not (self.path / name).is_file() or file_digest(self.path / name) != digest:
                raise HarnessError(f"{self.path / name} is missing or damaged. Copy the folder again.")
        beam, precision, model = setup.settings.beam, setup.settings.precision, self.path / "model"
        if self.translates:
            names = ("source_length", "target_length") if self.direction else ("length", "output_length")
            length, output_length = (self.settings[name] for name in names)
            languages = route(setup.task, self.system == "sumgen")
            recipe = Translating(languages, length, output_length, beam, precision)
            plan = translating(recipe, self.path / "backbone", model)
        else:
            summaries = Summarizing(setup.task.language, beam, precision)
            plan = summarizing(summaries, self.path / "backbone", model)
        changed = tuple(f"{key}=" for key, value in setup.settings if value != self.settings[key])
        return replace(
            plan,
            decoding={**plan.decoding, "files": self.files},
            notes=[f"{self.system} from {self.task}", *(note for note in self.notes if not note.startswith(changed))],
            training_data=[data.model_dump() for data in self.training_data],
        )


def export(run: Run, cache: StageCache, folder: Path) -> None:
    if not (run.backbone_stage and run.model_stage):
        raise HarnessError(f"{run.path} is not a run of a system that was trained here.")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise HarnessError(f"{folder} already exists. Give a new folder.")
    backbone, model = cache.stored(run.backbone_stage), cache.stored(run.model_stage)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        draft = Path(scratch, "export")
        shutil.copytree(model, draft / "model", ignore=shutil.ignore_patterns("stage.json", SIZES))
        adapted = (model / "adapters").exists()
        if adapted or not run.target:  # Only adapters need its weights. Other summarizers need its tokenizer.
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
            notes=[note for note in run.notes if note not in (run.selection_notes or ())],
            training_data=run.training_data,
            files={path.relative_to(draft).as_posix(): file_digest(path) for path in files},
        )
        (draft / _RECORD).write_text(record.model_dump_json(indent=2), encoding="utf-8")
        draft.replace(folder)
