"""The summarizers' settings."""

from typing import Any, ClassVar, Literal

from pydantic import Field, PositiveInt, field_validator

from harness_baselines.backbones import LLAMA, PLBART, PROPHETNET, ROBERTA, T5, Family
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
    "beam": 1,
}
_SMALL_FROM_SCRATCH = {
    "hidden_size": 256,
    "steps": 1500,
    "learning_rate": 1e-3,
    "warmup_steps": 100,
    "batch_size": 32,
    "validate_every": 150,
    "valid_examples": 200,
}


def _presets(**more: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {name: changes | more.get(name, {}) for name, changes in _PRESET_CHANGES.items()}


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
    """Pieces of code kept"""
    target_length: Length = 128
    """Pieces of summary kept, and the most that are decoded"""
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


class TransformerSettings(EncoderSettings):
    PRESET_CHANGES = _presets(small=_SMALL_FROM_SCRATCH | {"encoder_layers": 3, "decoder_feed_forward": 1024})

    backbone: str = Field(default="microsoft/codebert-base", min_length=1)
    """A RoBERTa-family hub name or folder, for its tokenizer alone"""
    hidden_size: int = Field(default=768, gt=0, multiple_of=64)
    """Width of the model, with a head for every 64"""
    encoder_layers: PositiveInt = 12
    """Depth of the encoder"""


class RecurrentSettings(SummarizerSettings):
    PRESET_CHANGES = _presets(small=_SMALL_FROM_SCRATCH, tiny={"encoder_layers": 1, "learning_rate": 1e-2})
    KIND = "recurrent"

    backbone: str = Field(default="microsoft/codebert-base", min_length=1)
    """A RoBERTa-family hub name or folder, for its tokenizer alone"""
    learning_rate: Rate = 1e-3
    """Peak rate"""
    hidden_size: int = Field(default=512, gt=0, multiple_of=2)
    """Width of the embeddings and the states"""
    encoder_layers: PositiveInt = 2
    """Depth of the bidirectional encoder"""
    decoder_layers: PositiveInt = 2
    """Depth of the decoder"""


class FrozenBackboneSettings(EncoderSettings):
    PRESET_CHANGES = _PRESET_CHANGES | {"small": _SMALL_DECODER_ONLY}
    FAMILIES = ROBERTA, LLAMA

    backbone: str = Field(default="microsoft/codebert-base", min_length=1)
    """A RoBERTa-, Llama- or Qwen-family hub name or folder"""
    learning_rate: Rate = 1e-4
    """Peak rate of the stages that learn to summarize"""


class LoraSettings(FrozenBackboneSettings):
    rank: PositiveInt = 8
    """Of the updates to the queries and the values"""
    alpha: PositiveInt = 16
    """They are scaled by alpha / rank"""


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


class FusionSettings(AdapterSettings, MultilingualSettings):
    mlm_steps: PositiveInt = 20_000
    """Steps of each language adapter"""
    mlm_learning_rate: Rate = 1e-4
    """Their peak rate"""
    mask_rate: Rate = 0.15
    """Share of pieces that they predict"""
    multilingual_steps: PositiveInt = 20_000
    """Steps of the fusion's phase on all languages"""


class AdvFusionSettings(FusionSettings):
    mute: Literal["drop", "zero"] = "drop"
    """drop an adapter from the softmax, or zero its weights"""
    muted: Literal["own", "target"] = "own"
    """Each example's own adapter, or always the target's"""


class EncoderDecoderSettings(SummarizerSettings):
    KIND = "encoder-decoder"

    backbone: str
    """Any transformers encoder-decoder's hub name or folder"""


class CodeT5Settings(EncoderDecoderSettings):
    PRESET_CHANGES = _presets(small={"backbone": "google-t5/t5-small"})
    FAMILIES = (T5,)


class PLBartSettings(EncoderDecoderSettings):
    PRESET_CHANGES = _presets(small={"backbone": "facebook/bart-base", "learning_rate": 5e-5})
    FAMILIES = (PLBART,)


class ProphetNetSettings(EncoderDecoderSettings):
    PRESET_CHANGES = _presets(small={"backbone": "", "learning_rate": 5e-5})
    FAMILIES = (PROPHETNET,)
