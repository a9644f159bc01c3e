"""The stage that learns from pairs of functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.core import HarnessError, Split, Stage, StageContext
from harness.support.terminal import log
from harness_baselines.training.schedule import Pace
from harness_baselines.translators.recipes import Parallel
from harness_baselines.translators.stages.training import TranslatorTraining
from harness_baselines.translators.stages.translating import Pair


def fine_tune(
    context: StageContext, recipe: Parallel, train: Split, valid: Split, backbone: Stage, pace: Pace
) -> dict[str, Any]:
    training, (source, target) = TranslatorTraining(context, recipe, [backbone, backbone]), recipe.languages
    sources, targets = training.code(train, source), training.references(train, target)
    # A pair that was cut short would teach the model to stop early, or to make up an ending.
    whole = np.flatnonzero(
        (sources.tokens.lengths <= recipe.source_length - 2) & (targets.tokens.lengths <= recipe.output_length - 2)
    )
    if not len(whole):
        raise HarnessError(f"Every training pair of {train.origin} is too long. Raise source_length and target_length.")
    if len(whole) < len(sources):
        log(f"Left out {len(sources) - len(whole):,} of {len(sources):,} training pairs that are too long", "yellow")
    valid_sources, valid_targets = training.code(valid, source), training.references(valid, target)
    held_out = [(valid_sources[row], valid_targets[row]) for row in training.sample(valid_sources)]

    def pairs(step: int) -> Sequence[Pair]:
        (places,) = training.rows(step, [len(whole)], [1])
        return context.processes.shard([(sources[row], targets[row]) for row in whole[places]])

    return training.run(pairs, held_out, lambda: training.bleu(held_out, recipe.output_length, recipe.valid_beam), pace)
