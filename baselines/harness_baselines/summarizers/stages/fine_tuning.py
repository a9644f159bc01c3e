"""The stage that teaches a model to summarize."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from harness.core import Stage, StageContext
from harness.metrics.smoothed_bleu import sentence_score
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.memory import fits
from harness_baselines.summarizers.recipes import Data, FineTuning
from harness_baselines.summarizers.stages.batches import Pool, Summaries, objective_of
from harness_baselines.summarizers.stages.prediction import summarize
from harness_baselines.summarizers.stages.storage import load_summarizer, new_summarizer, save_summarizer
from harness_baselines.training.loop import train
from harness_baselines.training.schedule import Pace


def fine_tune(
    context: StageContext, recipe: FineTuning, data: Sequence[Data], parents: Sequence[Stage], pace: Pace
) -> dict[str, Any]:
    backbone, *start = map(context.need, parents)
    vocabulary, architecture, processes = Vocabulary(backbone), recipe.architecture, context.processes
    training = Pool.of(context, parents[0], [each.train for each in data])
    validation = Pool.of(context, parents[0], [each.valid for each in data])
    references = [example.reference for each in data for example in each.valid.examples]
    torch.manual_seed(recipe.schedule.seed)
    model = _starting_model(recipe, backbone, start)
    hardware = Hardware.detect(recipe.schedule.precision, model.packed)
    collate = Summaries(vocabulary, architecture, model.adapted.adapters if recipe.muting else (), recipe.muting)

    def bleu(rows: Sequence[int]) -> float:
        own = processes.shard(rows)
        sources = collate.code(validation, own)
        summaries = summarize(model, architecture, vocabulary, sources, recipe.valid_beam or 1, hardware)
        return 100 * fmean(
            processes.concatenate(sentence_score(text, references[own[index]]) for index, text in summaries)
        )

    def mean_bleu() -> float:
        return fmean(map(bleu, validation.sample(recipe.schedule.valid_examples).values()))

    objective = objective_of(
        training,
        validation,
        collate,
        recipe.schedule,
        processes,
        pace.micro_batch_size,
        mean_bleu if recipe.valid_beam else None,
        partial(fits, model, hardware),
    )
    report = train(context, model, objective, recipe.schedule, hardware, pace.checkpoint_seconds)
    if processes.is_main:
        save_summarizer(model, architecture, context.folder)
    return report


def _starting_model(recipe: FineTuning, backbone: Path, start: Sequence[Path]) -> Any:
    if len(start) == 1:
        model, _ = load_summarizer(backbone, start[0])
    else:
        model = new_summarizer(backbone, recipe.architecture)
        if recipe.trains == "adapter" and recipe.reduction_factor:
            model.adapted.add_adapter(recipe.adapter_name or "task", recipe.reduction_factor)
        elif recipe.low_rank:
            model.adapted.add_lora("task", recipe.low_rank.rank, recipe.low_rank.alpha)
        elif recipe.trains == "fusion":
            for folder in start:
                model.adapted.load_adapter(*folder.glob("adapters/*"))
            model.adapted.add_fusion()
    if recipe.trains != "encoder":
        model.adapted.train_only(recipe.trains)
    return model
