"""What each of the translators' stages needs to know. A recipe is part of its stage's key."""

from dataclasses import dataclass, field

from harness_baselines.recipes import IN_KEY_IF_SET, LowRank
from harness_baselines.training.schedule import Schedule

ENGLISH = "english"


@dataclass(frozen=True)
class Adaptation:
    """What trains in a frozen, decoder-only translator: an adapter, or LoRA."""

    reduction_factor: int | None = None
    low_rank: LowRank | None = None


@dataclass(frozen=True)
class Translation:
    """What every stage that trains a translator has."""

    length: int
    """Tokens kept of each side, the language and </s> included."""
    dropout: float
    label_smoothing: float
    schedule: Schedule
    adaptation: Adaptation | None = field(default=None, kw_only=True, metadata=IN_KEY_IF_SET)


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
    generated_length: int
    output_length: int
    valid_beam: int
    m: int = 0
    """Steps whose sources are made through a summary."""
    summary_length: int = 0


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
