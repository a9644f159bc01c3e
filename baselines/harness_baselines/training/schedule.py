"""How a stage is trained: its steps, rates and optimiser. Planning needs these, so this imports no torch."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Optimizer:
    """AdamW."""

    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-8
    weight_decay: float = 0
    clip_norm: float | None = None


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
    decay: Literal["linear", "inverse square root"] = "linear"
    optimizer: Optimizer = Optimizer()
    patience: int | None = None
    """Training ends after this many validations in a row that are no better than the best."""

    def rate(self, step: int) -> float:
        """Linear warm-up, then decay. Steps count from 0."""
        if step < self.warmup_steps:
            return self.learning_rate * (step + 1) / self.warmup_steps
        if self.decay == "linear":
            return self.learning_rate * (self.steps - step) / (self.steps - self.warmup_steps)
        return self.learning_rate * (max(self.warmup_steps, 1) / (step + 1)) ** 0.5


@dataclass(frozen=True)
class Pace:
    """How a stage is carried out. It is no part of the key, so a stage resumes with another."""

    micro_batch_size: int
    checkpoint_seconds: float
