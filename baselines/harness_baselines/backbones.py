"""The stage that holds a backbone and its tokenizer, pinned to a revision."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from harness.core import HarnessError, Split, Stage, Workspace, one_line
from harness.files import file_digest

FAMILY = ("roberta", "xlm-roberta")
TINY_SHAPE = {
    "vocab_size": 2048,
    "hidden_size": 96,
    "intermediate_size": 192,
    "num_hidden_layers": 2,
    "num_attention_heads": 3,
    "max_position_embeddings": 514,
}
_MODEL_FILES = (".json", ".txt", ".model", ".safetensors", ".bin")


@dataclass(frozen=True)
class Backbone:
    stage: Stage
    config: dict[str, Any]


def later(function: str, *arguments: Any) -> Any:
    """A stage's work, named by its place in `training`, so that planning imports no torch."""

    def build(function: str, work: Workspace) -> Any:
        return resolve_name(f"harness_baselines.training.{function}")(work, *arguments)

    return partial(build, function)


def random_backbone(data: Sequence[Split], seed: int) -> Backbone:
    settings = {"backbone": TINY_SHAPE, "data": [split.fingerprint for split in data], "seed": seed}
    build = later("backbone:create_random", TINY_SHAPE, data, seed)
    return Backbone(Stage("random backbone and its tokenizer", settings, build), TINY_SHAPE)


def pretrained_backbone(name: str) -> Backbone:
    folder = Path(name).expanduser()
    if folder.is_dir():
        config = _config(name, folder / "config.json")
        files = {file.name: file_digest(file) for file in folder.iterdir() if file.suffix in _MODEL_FILES}
        stage = Stage(f"backbone {name}", {"backbone": files}, later("backbone:fetch", str(folder), None))
        return Backbone(stage, config)
    path = _download_config(name)
    revision = path.parent.name  # The hub's cache files a repository's content under its commit.
    settings = {"backbone": name, "revision": revision}
    return Backbone(Stage(f"backbone {name}", settings, later("backbone:fetch", name, revision)), _config(name, path))


def unavailable(name: str, error: Exception) -> HarnessError:
    cause = one_line(error)[:200]
    return HarnessError(
        f"Cannot load the backbone {name} ({cause}). Check the name and the network, or download the model "
        "elsewhere and pass --set backbone=FOLDER. --preset tiny needs no model."
    )


def _download_config(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        # The revision that is already here wins: a new commit on the hub must not discard trained stages.
        cached = try_to_load_from_cache(name, "config.json")
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, "config.json"))
    except (OSError, ValueError) as error:
        raise unavailable(name, error) from error


def _config(name: str, path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise unavailable(name, error) from error
    if config.get("model_type") not in FAMILY:
        raise HarnessError(f"{name} is a {config.get('model_type')} model; a backbone must be {' or '.join(FAMILY)}.")
    for key, needed in {"hidden_act": "gelu", "position_embedding_type": "absolute"}.items():
        if config.get(key, needed) != needed:
            raise HarnessError(f"{name} has {key}={config[key]}; a backbone must have {needed}, as RoBERTa does.")
    return config
