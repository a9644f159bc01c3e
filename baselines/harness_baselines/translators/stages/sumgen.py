"""The stage that teaches one model to summarize and to generate code, in both languages."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from harness.core import Split, Stage, StageContext
from harness_baselines.training.schedule import Pace
from harness_baselines.translators.recipes import SummarizeAndGenerate
from harness_baselines.translators.stages.training import Texts, TranslatorTraining
from harness_baselines.translators.stages.translating import Pair


def summarize_and_generate(
    context: StageContext,
    recipe: SummarizeAndGenerate,
    train: Sequence[Split],
    valid: Sequence[Split],
    parents: Sequence[Stage],
    pace: Pace,
) -> dict[str, Any]:
    training = TranslatorTraining(context, recipe, parents)

    def directions(splits: Sequence[Split]) -> list[tuple[Texts, Texts]]:
        sides = [(training.code(split), training.references(split)) for split in splits]
        return sides + [(summaries, code) for code, summaries in sides]

    learned = directions(train)
    sizes = [len(sources) for sources, _ in learned]
    held_out = [
        [(sources[row], targets[row]) for row in training.sample(sources)] for sources, targets in directions(valid)
    ]

    def pairs(step: int) -> Sequence[Pair]:
        rows = zip(
            learned, training.rows(step, sizes, [size ** (1 / recipe.temperature) for size in sizes]), strict=True
        )
        return context.processes.shard(
            [(sources[row], targets[row]) for (sources, targets), own in rows for row in own]
        )

    def mean_bleu() -> float:
        return fmean(training.bleu(direction, recipe.output_length) for direction in held_out)

    return training.run(pairs, [pair for own in held_out for pair in own], mean_bleu, pace)
