"""The stage that teaches a model to summarize."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from harness.core import Stage, Workspace
from harness.metrics.smoothed_bleu import sentence_score
from harness_baselines.labs.summarization import Data
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.memory import fits
from harness_baselines.recipes import FineTuning, Pace
from harness_baselines.training.batching import Pool, Summaries
from harness_baselines.training.loop import Objective, train
from harness_baselines.training.pieces import Vocabulary
from harness_baselines.training.prediction import summarize
from harness_baselines.training.storage import load_summarizer, new_summarizer, save_summarizer


def fine_tune(
    work: Workspace, recipe: FineTuning, data: Sequence[Data], parents: Sequence[Stage], pace: Pace
) -> dict[str, Any]:
    backbone, *start = map(work.need, parents)
    vocabulary, architecture, team = Vocabulary(backbone), recipe.architecture, work.team
    training = Pool.of(work, parents[0], [each.train for each in data])
    validation = Pool.of(work, parents[0], [each.valid for each in data])
    references = [example.reference for each in data for example in each.valid.examples]
    torch.manual_seed(recipe.schedule.seed)
    model = _starting_model(recipe, backbone, start)
    hardware = Hardware.detect(recipe.schedule.precision, model.packed)
    collate = Summaries(vocabulary, architecture, model.adapted.adapters if recipe.muting else (), recipe.muting)

    def bleu(rows: Sequence[int]) -> float:
        own = team.share(rows)
        sources = collate.code(validation, own)
        summaries = summarize(model, architecture, vocabulary, sources, recipe.valid_beam or 1, hardware)
        return 100 * fmean(team.joined(sentence_score(text, references[own[index]]) for index, text in summaries))

    def mean_bleu() -> float:
        return fmean(map(bleu, validation.sample(recipe.schedule.valid_examples).values()))

    objective = Objective.of(
        training,
        validation,
        collate,
        recipe.schedule,
        team,
        pace.micro_batch_size,
        mean_bleu if recipe.valid_beam else None,
        partial(fits, model, hardware),
    )
    report = train(work, model, objective, recipe.schedule, hardware, pace.checkpoint_seconds)
    if team.leads:
        save_summarizer(model, architecture, work.folder)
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
