"""The baselines that train every weight. They differ in their backbone, their architecture and their languages."""

from typing import Any

from pydantic import Field, PositiveInt

from harness.core import Plan
from harness_baselines.backbones.families import PLBART, PROPHETNET, T5
from harness_baselines.settings import Rate
from harness_baselines.summarizers.planner import SummarizerPlanner
from harness_baselines.summarizers.settings import (
    EncoderSettings,
    MultilingualSettings,
    SummarizerSettings,
)
from harness_baselines.system import Setup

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
    return {name: changes | more.get(name, {}) for name, changes in SummarizerSettings.PRESET_CHANGES.items()}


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


def monolingual(setup: Setup[SummarizerSettings]) -> Plan:
    planner, target = SummarizerPlanner(setup), setup.task.language
    model = planner.fine_tune(f"fine-tuning {target}", trains="encoder", languages=[target], keep="best")
    return planner.summarize_with(model)


def polyglot(setup: Setup[MultilingualSettings]) -> Plan:
    """One model serves every target: its checkpoint is chosen by the mean BLEU over the languages."""
    planner = SummarizerPlanner(setup)
    model = planner.fine_tune("multilingual fine-tuning", trains="encoder", languages=planner.languages, keep="best")
    return planner.summarize_with(model)
