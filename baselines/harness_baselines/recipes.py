"""What each kind of stage needs to know. A recipe is part of its stage's key, so it holds nothing else."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    warmup_steps: int
    batch_size: int
    validate_every: int
    valid_examples: int
    precision: str
    seed: int

    def rate(self, step: int) -> float:
        """Linear warm-up, then linear decay to 0. Steps count from 0."""
        if step < self.warmup_steps:
            return self.learning_rate * (step + 1) / self.warmup_steps
        return self.learning_rate * (self.steps - step) / (self.steps - self.warmup_steps)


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
    decoder_layers: int
    decoder_feed_forward: int
    dropout: float


@dataclass(frozen=True)
class Muting:
    how: Literal["drop", "zero"]
    adapter: str | None
    """One fixed adapter, or None for each example's own."""


@dataclass(frozen=True)
class FineTuning:
    trains: Literal["encoder", "adapter", "fusion"]
    """The decoder always trains too."""
    architecture: Architecture
    schedule: Schedule
    valid_beam: int | None
    """Keeps the weights with the best validation BLEU at this beam size; None keeps the last."""
    reduction_factor: int | None = None
    muting: Muting | None = None
