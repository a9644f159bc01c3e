"""`task-adapter` and `lora` on a user's own pairs of functions, with a frozen decoder-only backbone."""

from typing import Any

from pydantic import Field, PositiveInt

from harness.core import HarnessError, Plan, Stage, StageContext
from harness_baselines.backbones.families import LLAMA
from harness_baselines.backbones.stage import pretrained_backbone, random_backbone
from harness_baselines.recipes import LowRank, from_settings, stage_settings
from harness_baselines.settings import RANDOM_LLAMA, SMALL_DECODER_ONLY, Beam, Count, Length, Rate, TrainingSettings
from harness_baselines.system import Setup
from harness_baselines.training.schedule import Schedule
from harness_baselines.translators.planner import operations, translating
from harness_baselines.translators.recipes import Adaptation, Parallel, Translating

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
    """Rank of the updates to the queries and the values"""
    alpha: PositiveInt = 16
    """They are scaled by alpha / rank"""


def task_adapter(setup: Setup[ParallelAdapterSettings]) -> Plan:
    return _fine_tune(setup, "task adapter", Adaptation(reduction_factor=setup.settings.reduction_factor))


def lora(setup: Setup[ParallelLoraSettings]) -> Plan:
    return _fine_tune(setup, "LoRA", Adaptation(low_rank=from_settings(LowRank, setup.settings)))


def _fine_tune(setup: Setup[ParallelSettings], name: str, adaptation: Adaptation) -> Plan:
    settings, task = setup.settings, setup.task
    train, valid = (setup.corpus.solved(task, split).as_stored() for split in ("train", "valid"))
    if settings.backbone == RANDOM_LLAMA:
        backbone = random_backbone(LLAMA, [train], setup.seed)
    else:
        backbone = pretrained_backbone([LLAMA], settings.backbone)
    if settings.source_length + settings.target_length > (positions := backbone.config["max_position_embeddings"]):
        raise HarnessError(f"{settings.backbone} has {positions} positions. Lower source_length and target_length.")
    recipe = from_settings(
        Parallel,
        settings,
        length=max(settings.source_length, settings.target_length),
        output_length=settings.target_length,
        label_smoothing=0,
        schedule=from_settings(Schedule, settings, seed=setup.seed),
        adaptation=adaptation,
        languages=(task.language, task.target),
    )

    def build(context: StageContext) -> dict[str, Any]:
        from harness_baselines.translators.stages.parallel import fine_tune

        return fine_tune(context, recipe, train, valid, backbone.stage, settings.pace)

    key, cost = stage_settings(recipe, [train.fingerprint, valid.fingerprint]), operations(backbone, recipe.schedule)
    model = Stage(f"{name} {task.name}", key, build, (backbone.stage,), cost, on_device=True)
    lengths = settings.source_length, settings.target_length
    return translating(
        Translating(recipe.languages, *lengths, settings.beam, settings.precision), backbone.stage, model
    )
