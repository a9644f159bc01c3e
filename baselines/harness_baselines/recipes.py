"""What each kind of stage needs to know. A recipe is part of its stage's key, so it holds nothing else."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

ENGLISH = "english"

Trained = Literal["encoder", "adapter", "lora", "fusion"]


_IN_KEY_IF_SET = {"optional": True}
"""Marks a field whose addition must leave the keys of trained stages as they were."""


def key(recipe: Any) -> dict[str, Any]:
    unset = {each.name for each in fields(recipe) if each.metadata and getattr(recipe, each.name) is None}
    return {name: value for name, value in asdict(recipe).items() if name not in unset}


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
    kind: Literal["codexglue", "recurrent", "encoder-decoder", "decoder-only"] = "codexglue"
    hidden_size: int = 0
    """Of a model that is trained from scratch, and has only its backbone's tokenizer."""
    encoder_layers: int = 0


@dataclass(frozen=True)
class LowRank:
    rank: int
    alpha: int


@dataclass(frozen=True)
class Adaptation:
    """What trains in a frozen, decoder-only translator: an adapter, or LoRA."""

    reduction_factor: int | None = None
    low_rank: LowRank | None = None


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
    adapter_name: str | None = field(default=None, kw_only=True, metadata=_IN_KEY_IF_SET)


@dataclass(frozen=True)
class Summarizing:
    language: str
    beam: int
    precision: str


@dataclass(frozen=True)
class Translation:
    """What every stage that trains a translator has."""

    length: int
    """Pieces kept of each side, the language and </s> included."""
    dropout: float
    label_smoothing: float
    schedule: Schedule
    adaptation: Adaptation | None = field(default=None, kw_only=True, metadata=_IN_KEY_IF_SET)


@dataclass(frozen=True)
class Denoising(Translation):
    mask_rate: float
    tells_language: bool
    """Otherwise the language token is a random one, and the model learns to disregard it."""


@dataclass(frozen=True)
class SummarizeAndGenerate(Translation):
    temperature: float
    output_length: int


@dataclass(frozen=True)
class BackTranslation(Translation):
    m: int
    """Steps whose sources are made through a summary."""
    summary_length: int
    generated_length: int
    output_length: int
    valid_beam: int


@dataclass(frozen=True)
class Parallel(Translation):
    languages: tuple[str, str]
    source_length: int
    output_length: int
    valid_beam: int


@dataclass(frozen=True)
class Translating:
    route: tuple[str, ...]
    """The languages that a function passes through, from its own to the target."""
    length: int
    output_length: int
    beam: int
    precision: str
