"""The stage that learns from pairs of functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.core import HarnessError, Split, Stage, Workspace
from harness.terminal import log
from harness_baselines.recipes import Pace, Parallel
from harness_baselines.training.translating import Pair
from harness_baselines.training.translator_training import TranslatorTraining


def fine_tune(
    work: Workspace, recipe: Parallel, train: Split, valid: Split, backbone: Stage, pace: Pace
) -> dict[str, Any]:
    training, (source, target) = TranslatorTraining(work, recipe, [backbone, backbone]), recipe.languages
    sources, targets = training.code(train, source), training.references(train, target)
    # A pair that was cut short would teach the model to stop early, or to make up an ending.
    whole = np.flatnonzero(
        (sources.pieces.lengths <= recipe.source_length - 2) & (targets.pieces.lengths <= recipe.output_length - 2)
    )
    if not len(whole):
        raise HarnessError(f"Every training pair of {train.origin} is too long. Raise source_length and target_length.")
    if len(whole) < len(sources):
        log(f"Left out {len(sources) - len(whole):,} of {len(sources):,} training pairs that are too long", "yellow")
    valid_sources, valid_targets = training.code(valid, source), training.references(valid, target)
    held_out = [(valid_sources[row], valid_targets[row]) for row in training.sample(valid_sources)]

    def pairs(step: int) -> Sequence[Pair]:
        (places,) = training.rows(step, [len(whole)], [1])
        return work.team.share([(sources[row], targets[row]) for row in whole[places]])

    return training.run(pairs, held_out, lambda: training.bleu(held_out, recipe.output_length, recipe.valid_beam), pace)
