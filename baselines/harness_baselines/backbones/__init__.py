"""The stage that holds a backbone and its tokenizer, pinned to a revision."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from harness.core import HarnessError, Split, Stage, Workspace, one_line
from harness.files import file_digest

_MODEL_FILES = (".json", ".txt", ".model", ".safetensors", ".bin", ".jinja", ".py")
_LENGTH_DEPENDENT_ROPE = ("dynamic", "longrope")

SUMMARY_PROMPT = "\n# Summary:\n"
"""What a decoder-only summarizer reads after the code."""


@dataclass(frozen=True)
class Family:
    """Architectures that one kind of system can start from."""

    types: tuple[str, ...]
    """Empty for any encoder-decoder."""
    needs: dict[str, Any]
    """Entries of the config that it assumes."""
    module: str
    """Has `fetch` and `create_random`."""
    tiny_shape: dict[str, Any]

    def has(self, config: Mapping[str, Any]) -> bool:
        return config.get("model_type") in self.types if self.types else bool(config.get("is_encoder_decoder"))

    def unsupported(self, config: Mapping[str, Any]) -> str | None:
        """The entry of a member's config that the packed passes do not implement, if there is one."""
        for key, needed in self.needs.items():
            if config.get(key, needed) != needed:
                return f"has {key}={config[key]}; a backbone must have {needed}"
        rope = config.get("rope_scaling") or {}
        if (kind := rope.get("rope_type", rope.get("type"))) in _LENGTH_DEPENDENT_ROPE:
            return f"has {kind} rope_scaling; a backbone's positions must not depend on the length of its input"
        return None

    def work(self, function: str, *arguments: Any) -> Any:
        if self is not LLAMA:
            return later(f"{self.module}:{function}", *arguments)

        def build(work: Workspace) -> None:
            from harness_baselines.backbones import decoder_only

            getattr(decoder_only, function)(work, *arguments)

        return build


ROBERTA = Family(
    ("roberta", "xlm-roberta"),
    {"hidden_act": "gelu", "position_embedding_type": "absolute"},
    "backbone",
    {
        "vocab_size": 2048,
        "hidden_size": 96,
        "intermediate_size": 192,
        "num_hidden_layers": 2,
        "num_attention_heads": 3,
        "max_position_embeddings": 514,
    },
)
BART = Family(
    ("plbart", "bart"),
    {"activation_function": "gelu", "tie_word_embeddings": True},
    "translator_storage",
    {"vocab_size": 2048, "d_model": 64, "max_position_embeddings": 512}
    | {f"{side}_layers": 2 for side in ("encoder", "decoder")}
    | {f"{side}_attention_heads": 4 for side in ("encoder", "decoder")}
    | {f"{side}_ffn_dim": 128 for side in ("encoder", "decoder")},
)
LLAMA = Family(
    ("llama", "qwen2", "qwen3"),
    {"hidden_act": "silu", "use_sliding_window": False, "quantization_config": None},
    "decoder_only",
    {
        "vocab_size": 2048,
        "hidden_size": 96,
        "intermediate_size": 192,
        "num_hidden_layers": 3,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 2048,
        "initializer_range": 0.1,
    },
)


def _encoder_decoder(model_type: str, **shape: Any) -> Family:
    return Family((), {}, "encoder_decoder", {"model_type": model_type, "vocab_size": 2048, **shape})


PLBART = _encoder_decoder("plbart", **BART.tiny_shape, scale_embedding=False, init_std=0.05)
T5 = _encoder_decoder("t5", d_model=64, d_kv=16, d_ff=128, num_layers=2, num_decoder_layers=1, num_heads=4)
PROPHETNET = _encoder_decoder(
    "prophetnet",
    **{"hidden_size": 64, "num_encoder_layers": 2, "num_decoder_layers": 1, "init_std": 0.05},
    **{f"num_{side}_attention_heads": 4 for side in ("encoder", "decoder")},
    **{f"{side}_ffn_dim": 128 for side in ("encoder", "decoder")},
)


@dataclass(frozen=True)
class Backbone:
    stage: Stage
    config: dict[str, Any]
    family: Family

    @property
    def decoder_only(self) -> bool:
        return self.family is LLAMA


def later(function: str, *arguments: Any) -> Any:
    """A stage's or a plan's work, named by its place in `training`, so that planning imports no torch."""

    def call(*given: Any) -> Any:
        return resolve_name(f"harness_baselines.training.{function}")(*given, *arguments)

    return call


def random_backbone(family: Family, data: Sequence[Split], seed: int) -> Backbone:
    settings = {"backbone": family.tiny_shape, "data": [split.fingerprint for split in data], "seed": seed}
    build = family.work("create_random", family.tiny_shape, data, seed)
    return Backbone(Stage("random backbone and its tokenizer", settings, build), family.tiny_shape, family)


@dataclass(frozen=True)
class Located:
    name: str
    revision: str | None
    config: Path
    identity: dict[str, Any]
    """Changes with the model."""


def located(name: str) -> Located:
    """A model's folder, or its revision on the hub."""
    if (folder := Path(name).expanduser()).is_dir():
        files = {file.name: file_digest(file) for file in folder.iterdir() if file.suffix in _MODEL_FILES}
        return Located(str(folder), None, folder / "config.json", {"backbone": files})
    path = _download_config(name)
    revision = path.parent.name  # The hub's cache files a repository's content under its commit.
    return Located(name, revision, path, {"backbone": name, "revision": revision})


def pretrained_backbone(families: Sequence[Family], name: str) -> Backbone:
    """A model of any of these families."""
    model = located(name)
    config = read_config(model)
    if not (family := next((each for each in families if each.has(config)), None)):
        wanted = " or ".join(kind for each in families for kind in each.types) or "an encoder-decoder"
        raise HarnessError(f"{name} is a {config.get('model_type')} model; this system's backbone must be {wanted}.")
    if fault := family.unsupported(config):
        raise HarnessError(f"{name} {fault}.")
    fetch = family.work("fetch", model.name, model.revision)
    return Backbone(Stage(f"backbone {name}", model.identity | {"stored by": family.module}, fetch), config, family)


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


def read_config(model: Located) -> dict[str, Any]:
    try:
        return dict(json.loads(model.config.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise unavailable(model.name, error) from error
