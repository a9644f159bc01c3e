"""What each of the summarizers' stages needs to know. A recipe is part of its stage's key."""

from dataclasses import dataclass, field
from typing import Literal

from harness.core import Split
from harness_baselines.recipes import IN_KEY_IF_SET, LowRank
from harness_baselines.training.schedule import Schedule

Trained = Literal["encoder", "adapter", "lora", "fusion"]


@dataclass(frozen=True)
class Data:
    train: Split
    valid: Split


@dataclass(frozen=True)
class LanguageAdapter:
    language: str
    reduction_factor: int
    mask_rate: float
    length: int
    dropout: float
    schedule: Schedule


@dataclass(frozen=True)
class Architecture:
    source_length: int
    target_length: int
    decoder_layers: int = 0
    decoder_feed_forward: int = 0
    dropout: float = 0
    kind: Literal["codexglue", "recurrent", "encoder-decoder", "decoder-only"] = "codexglue"
    hidden_size: int = 0
    """The width of a model that is trained from scratch, and has only its backbone's tokenizer."""
    encoder_layers: int = 0


@dataclass(frozen=True)
class Muting:
    how: Literal["drop", "zero"]
    adapter: str | None
    """One fixed adapter, or None for each example's own."""


@dataclass(frozen=True)
class FineTuning:
    trains: Trained
    """A new decoder trains too."""
    architecture: Architecture
    schedule: Schedule
    valid_beam: int | None
    """Keeps the weights with the best validation BLEU at this beam size; None keeps the last."""
    reduction_factor: int | None = None
    muting: Muting | None = None
    low_rank: LowRank | None = None
    adapter_name: str | None = field(default=None, kw_only=True, metadata=IN_KEY_IF_SET)


@dataclass(frozen=True)
class Summarizing:
    language: str
    beam: int
    precision: str
