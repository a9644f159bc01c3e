"""Reads what CodeGen's trainer saves, and runs none of it."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, ValidationError
from torch import Tensor

from harness.core import HarnessError
from harness_baselines.backbones.legacy_format import Inert, is_legacy, read_legacy

END, UNKNOWN = 1, 3
_FIRST_TOKENS = ["<s>", "</s>", "<pad>", "<unk>"]
_TRAINING_STATE = (
    *(f"numpy.{core}.multiarray.{name}" for core in ("core", "_core") for name in ("_reconstruct", "scalar")),
    "numpy.ndarray",
    "numpy.dtype",
    "torch.distributions.categorical.Categorical",
)
"""The trainer pickles its masking probabilities, span lengths and best scores too. Inference needs none of them."""


class Params(BaseModel):
    """The trainer's arguments that the weights do not show."""

    n_heads: PositiveInt
    gelu_activation: bool
    lang2id: dict[str, NonNegativeInt]
    max_len: int = Field(gt=2)
    # Variants with other tokens or other embeddings.
    roberta_mode: Literal[False] = False
    tokenization_mode: Literal["fastbpe"] = "fastbpe"
    spans_emb_encoder: Literal[False] = False
    cape_embeddings: Literal[False] = False


class _Contents(BaseModel, extra="allow"):
    params: Params
    dico_id2word: dict[int, str]


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    params: Params
    tokens: list[str]
    parts: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        try:
            contents = _Contents.model_validate(_unpickled(path))
        except ValidationError as error:
            fault = error.errors()[0]
            raise _refused(path, f"{'.'.join(map(str, fault['loc'])) or 'its content'}: {fault['msg']}") from None
        ids = sorted(contents.dico_id2word)
        tokens = [contents.dico_id2word[id] for id in ids]
        if ids != list(range(len(ids))) or tokens[: len(_FIRST_TOKENS)] != _FIRST_TOKENS:
            raise _refused(path, f"its dictionary is not numbered in order from {' '.join(_FIRST_TOKENS)}")
        return cls(path, contents.params, tokens, contents.model_extra or {})

    def language(self, name: str) -> int:
        """Models know a language by its standalone functions."""
        if (id := self.params.lang2id.get(f"{name}_sa")) is None:
            raise self.refusal(f"it knows {', '.join(self.params.lang2id)}, and not {name}_sa")
        return id

    def weights(self, side: str, language: int) -> dict[str, Tensor]:
        """A model trained with separate decoders has one for each language."""
        state = self.parts.get(f"{side}_{language}", self.parts.get(side))
        if not isinstance(state, dict):
            raise self.refusal(f"it has no {side}")
        # Training on several GPUs adds the prefix.
        return {str(name).removeprefix("module."): each for name, each in state.items() if isinstance(each, Tensor)}

    def refusal(self, cause: str) -> HarnessError:
        return _refused(self.path, cause)


def _unpickled(path: Path) -> Any:
    try:
        if is_legacy(path):
            return read_legacy(path, _TRAINING_STATE)
        with torch.serialization.safe_globals([(Inert, name) for name in _TRAINING_STATE]), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About files that are then refused.
            return torch.load(path, map_location="cpu", weights_only=True)
    except MemoryError:
        raise
    except Exception as error:  # Damaged bytes raise errors of every kind, whose advice is to run the pickle.
        if code := re.search(r"GLOBAL (\S+)", str(error)):
            raise _refused(path, f"it would run {code[1]}") from None
        raise _refused(path, "it is cut short, damaged or no PyTorch file") from error


def _refused(path: Path, cause: str) -> HarnessError:
    return HarnessError(f"Cannot use {path} as a TransCoder checkpoint: {cause}.")
