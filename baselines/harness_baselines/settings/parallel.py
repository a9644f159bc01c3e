"""The settings of `task-adapter` and `lora` on a parallel translation task."""

from typing import Any

from pydantic import Field, PositiveInt

from harness_baselines.settings import RANDOM_LLAMA, SMALL_DECODER_ONLY, Beam, Count, Length, Rate, TrainingSettings

_PRESET_CHANGES: dict[str, dict[str, Any]] = {
    "small": {
        "backbone": SMALL_DECODER_ONLY,
        "dropout": 0,
        "steps": 200,
        "learning_rate": 2e-3,
        "warmup_steps": 10,
        "batch_size": 8,
        "source_length": 256,
        "target_length": 256,
        "validate_every": 100,
        "valid_examples": 32,
    },
    "tiny": {
        "backbone": RANDOM_LLAMA,
        "dropout": 0,
        "steps": 200,
        "learning_rate": 1e-2,
        "warmup_steps": 10,
        "batch_size": 16,
        "source_length": 256,
        "target_length": 256,
        "reduction_factor": 1,
        "validate_every": 100,
        "valid_examples": 16,
    },
}


class ParallelSettings(TrainingSettings):
    PRESET_CHANGES = _PRESET_CHANGES

    backbone: str = Field(default="Qwen/Qwen2.5-Coder-1.5B", min_length=1)
    """A Llama- or Qwen-family hub name or folder"""
    steps: PositiveInt = 2000
    """Steps of training"""
    learning_rate: Rate = 2e-4
    """Peak rate"""
    warmup_steps: Count = 50
    """Steps before the linear decay"""
    batch_size: PositiveInt = 32
    """Pairs a step"""
    source_length: Length = 512
    """Tokens of a source that are read. Longer pairs are not trained on"""
    target_length: Length = 512
    """The most tokens of a translation. Longer pairs are not trained on"""
    validate_every: PositiveInt = 200
    """Steps between validations"""
    valid_examples: PositiveInt = 500
    """Validation sample"""
    valid_beam: Beam = 1
    """Beam size for choosing the checkpoint"""
    beam: Beam = 1
    """Beam size for the scored split, and the number of candidates kept"""


class ParallelAdapterSettings(ParallelSettings):
    reduction_factor: PositiveInt = 16
    """Hidden size over the adapter's bottleneck"""


class ParallelLoraSettings(ParallelSettings):
    rank: PositiveInt = 8
    """Of the updates to the queries and the values"""
    alpha: PositiveInt = 16
    """They are scaled by alpha / rank"""
