"""The stage that trains one language adapter by masked language modelling."""

from typing import Any

import torch

from harness.core import Stage, StageContext
from harness_baselines.backbones import roberta
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.masked_lm import MaskedLM
from harness_baselines.summarizers.recipes import Data, LanguageAdapter
from harness_baselines.summarizers.stages.batches import MaskedPairs, Pool, objective_of
from harness_baselines.training.loop import train
from harness_baselines.training.schedule import Pace


def train_adapter(
    context: StageContext, recipe: LanguageAdapter, data: Data, backbone: Stage, pace: Pace
) -> dict[str, Any]:
    folder = context.need(backbone)
    objective = objective_of(
        train=Pool.of(context, backbone, [data.train]),
        valid=Pool.of(context, backbone, [data.valid]),
        collate=MaskedPairs(Vocabulary(folder), recipe),
        schedule=recipe.schedule,
        processes=context.processes,
        micro_batch_size=pace.micro_batch_size,
    )
    torch.manual_seed(recipe.schedule.seed)
    # codebert-base has no MLM head. A random, frozen one would leave the adapter to undo it.
    model = MaskedLM(roberta.load(folder, recipe.dropout), train_head=not roberta.has_trained_head(folder))
    model.encoder.add_adapter(recipe.language, recipe.reduction_factor)
    model.encoder.train_only("adapter")
    hardware = Hardware.detect(recipe.schedule.precision)
    report = train(context, model, objective, recipe.schedule, hardware, pace.checkpoint_seconds)
    if context.processes.is_main:
        model.encoder.save_adapters(context.folder)
    return report
