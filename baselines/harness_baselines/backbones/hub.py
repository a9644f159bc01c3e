"""Finds a pretrained model in a folder or on the hub, and pins its revision."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.core import HarnessError
from harness.support.files import file_digest
from harness.support.text import one_line

_MODEL_FILES = (".json", ".txt", ".model", ".safetensors", ".bin", ".jinja", ".py")


@dataclass(frozen=True)
class PinnedModel:
    name: str
    revision: str | None
    config: Path
    identity: dict[str, Any]
    """Changes with the model."""


def pinned_model(name: str) -> PinnedModel:
    """A model's folder, or its revision on the hub."""
    if (folder := Path(name).expanduser()).is_dir():
        files = {file.name: file_digest(file) for file in folder.iterdir() if file.suffix in _MODEL_FILES}
        return PinnedModel(str(folder), None, folder / "config.json", {"backbone": files})
    path = _download_config(name)
    revision = path.parent.name  # The hub's cache files a repository's content under its commit.
    return PinnedModel(name, revision, path, {"backbone": name, "revision": revision})


def unavailable(name: str, error: Exception) -> HarnessError:
    return HarnessError(
        f"Cannot load the model {name} ({one_line(error)[:200]}). Check the name, the network and its files, or "
        "download it elsewhere and pass --set backbone=FOLDER, or --system hf:FOLDER. --preset tiny needs no model."
    )


def _download_config(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        # The revision that is already here wins: a new commit on the hub must not discard trained stages.
        cached = try_to_load_from_cache(name, "config.json")
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, "config.json"))
    except (OSError, ValueError) as error:
        raise unavailable(name, error) from error


def read_config(model: PinnedModel) -> dict[str, Any]:
    try:
        return dict(json.loads(model.config.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise unavailable(model.name, error) from error
