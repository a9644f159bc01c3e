"""The settings that the unsupervised translators share. The defaults are those of Ahmad et al.'s released code."""

from typing import Any

from pydantic import Field, PositiveInt

from harness_baselines.settings import RANDOM_BACKBONE, SMALL_DECODER_ONLY, Beam, Count, Length, Rate, TrainingSettings

_PRESET_CHANGES: dict[str, dict[str, Any]] = {
    "small": {
        "backbone": SMALL_DECODER_ONLY,
        "dropout": 0,
        "batch_size": 8,
        "length": 256,
        "output_length": 256,
        "valid_examples": 16,
        "beam": 1,
        "sumgen_steps": 20,
        "sumgen_learning_rate": 1e-3,
        "sumgen_warmup_steps": 5,
        "steps": 50,
        "learning_rate": 1e-3,
        "warmup_steps": 3,
        "valid_beam": 1,
        "generated_length": 192,
        "m": 2,
        "summary_length": 32,
    },
    "tiny": {
        "backbone": RANDOM_BACKBONE,
        "dropout": 0,
        "precision": "fp32",
        "batch_size": 16,
        "length": 128,
        "output_length": 128,
        "valid_examples": 32,
        "beam": 1,
        "denoising_steps": 300,
        "sumgen_steps": 200,
        "sumgen_learning_rate": 1e-3,
        "sumgen_warmup_steps": 20,
        "sumgen_validate_every": 100,
        "steps": 60,
        "learning_rate": 1e-3,
        "warmup_steps": 10,
        "validate_every": 30,
        "valid_beam": 1,
        "generated_length": 96,
        "m": 20,
        "summary_length": 24,
    },
}


class TranslatorSettings(TrainingSettings):
    PRESET_CHANGES = _PRESET_CHANGES

    backbone: str = Field(default="uclanlp/plbart-base", min_length=1)
    """A PLBART-, BART-, Llama- or Qwen-family hub name or folder"""
    denoising_steps: Count = 0
    """Steps of denoising first, for a backbone that has not seen code"""
    denoising_learning_rate: Rate = 3e-3
    """Their peak rate"""
    denoising_tells_language: bool = False
    """Whether they give each text its true language token"""
    batch_size: int = Field(default=1024, ge=4)
    """Examples a step, of all directions together"""
    micro_batch_size: PositiveInt = 32
    """Examples differentiated at once; lower it to save memory"""
    length: Length = 512
    """Tokens kept of a function or summary"""
    output_length: Length = 500
    """The most tokens decoded for a score"""
    valid_examples: PositiveInt = 1000
    """Validation sample of each direction"""
    beam: Beam = 1
    """Beam size for the scored split, and the number of candidates kept"""
    decontaminate: bool = True
    """Leave out functions that match a valid or test one"""

    def needs(self) -> dict[str, tuple[bool, str]]:
        names = "denoising_learning_rate", "denoising_tells_language"
        return dict.fromkeys(names, (self.denoising_steps > 0, "denoising_steps=1 or more"))
