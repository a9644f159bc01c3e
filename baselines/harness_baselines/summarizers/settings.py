"""The settings that several summarizers share. The defaults are the `paper` preset."""

from typing import Any, ClassVar

from pydantic import Field, PositiveInt, field_validator

from harness_baselines.backbones.families import LLAMA, ROBERTA, Family
from harness_baselines.settings import RANDOM_BACKBONE, SMALL_DECODER_ONLY, Beam, Count, Length, Rate, TrainingSettings

_PRESET_CHANGES: dict[str, dict[str, Any]] = {
    "small": {
        "backbone": "distilbert/distilroberta-base",
        "steps": 300,
        "multilingual_steps": 600,
        "mlm_steps": 25,
        "learning_rate": 3e-4,
        "mlm_learning_rate": 1e-3,
        "warmup_steps": 10,
        "batch_size": 16,
        "source_length": 128,
        "target_length": 32,
        "decoder_layers": 2,
        "validate_every": 100,
        "valid_examples": 100,
        "valid_beam": 4,
    },
    "tiny": {
        "backbone": RANDOM_BACKBONE,
        "steps": 400,
        "multilingual_steps": 600,
        "mlm_steps": 40,
        "learning_rate": 3e-3,
        "mlm_learning_rate": 3e-3,
        "warmup_steps": 10,
        "batch_size": 16,
        "source_length": 48,
        "target_length": 24,
        "hidden_size": 64,
        "encoder_layers": 2,
        "decoder_layers": 1,
        "decoder_feed_forward": 256,
        "reduction_factor": 8,
        "dropout": 0,
        "validate_every": 100,
        "valid_examples": 50,
        "valid_beam": 4,
        "beam": 4,
    },
}
_SMALL_DECODER_ONLY: dict[str, Any] = {
    "backbone": SMALL_DECODER_ONLY,
    "dropout": 0,
    "steps": 140,
    "multilingual_steps": 80,
    "mlm_steps": 30,
    "learning_rate": 7e-4,
    "mlm_learning_rate": 8e-3,
    "warmup_steps": 3,
    "batch_size": 8,
    "source_length": 96,
    "target_length": 32,
    "valid_examples": 16,
    "valid_beam": 1,
    "beam": 4,
}


class SummarizerSettings(TrainingSettings):
    PRESET_CHANGES = _PRESET_CHANGES
    FAMILIES: ClassVar[tuple[Family, ...]] = (ROBERTA,)
    KIND: ClassVar[Any] = "codexglue"

    backbone: str = Field(default="microsoft/codebert-base", min_length=1)
    """A RoBERTa-family hub name or folder"""
    steps: PositiveInt = 20_000
    """Steps of the last stage"""
    learning_rate: Rate = 5e-5
    """Peak rate of the stages that learn to summarize"""
    warmup_steps: Count = 0
    """Steps before the linear decay"""
    batch_size: PositiveInt = 64
    """Examples a step"""
    source_length: Length = 256
    """Tokens of code kept"""
    target_length: Length = 128
    """Tokens of summary kept, and the most that are decoded"""
    validate_every: PositiveInt = 1000
    """Steps between validations"""
    valid_examples: PositiveInt = 1000
    """Validation sample of each language"""
    valid_beam: Beam = 10
    """Beam size for choosing the checkpoint"""
    beam: Beam = 10
    """Beam size for the scored split"""


class EncoderSettings(SummarizerSettings):
    decoder_layers: PositiveInt = 6
    """Depth of the new decoder"""
    decoder_feed_forward: PositiveInt = 2048
    """Width of its feed-forward layers"""


class FrozenBackboneSettings(EncoderSettings):
    PRESET_CHANGES = _PRESET_CHANGES | {"small": _SMALL_DECODER_ONLY}
    FAMILIES = ROBERTA, LLAMA

    backbone: str = Field(default="microsoft/codebert-base", min_length=1)
    """A RoBERTa-, Llama- or Qwen-family hub name or folder"""
    learning_rate: Rate = 1e-4
    """Peak rate of the stages that learn to summarize"""


class AdapterSettings(FrozenBackboneSettings):
    reduction_factor: PositiveInt = 16
    """Hidden size over an adapter's bottleneck"""


class MultilingualSettings(EncoderSettings):
    languages: tuple[str, ...] = Field(default=("ruby", "javascript", "go", "python", "java", "php"), min_length=2)
    """Training languages, separated by commas. By default, a task's own is added"""

    @field_validator("languages", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return tuple(dict.fromkeys(value.lower().replace(",", " ").split())) if isinstance(value, str) else value
