"""The stage that pretrains a translator, as BART is: it restores passages of code and English with masked spans."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.core import Split, Stage, StageContext
from harness_baselines.training.schedule import Pace
from harness_baselines.translators.recipes import Denoising
from harness_baselines.translators.stages.training import TranslatorTraining
from harness_baselines.translators.stages.translating import Pair, Text


def denoise(
    context: StageContext,
    recipe: Denoising,
    train: Sequence[Split],
    valid: Sequence[Split],
    parents: Sequence[Stage],
    pace: Pace,
) -> dict[str, Any]:
    training = TranslatorTraining(context, recipe, parents)
    sides = [side(split) for split in train for side in (training.code, training.references)]
    vocabulary = training.translations.vocabulary

    def noised(texts: Sequence[Text], step: int) -> list[Pair]:
        random = np.random.default_rng([recipe.schedule.seed, step, 1])
        pairs = []
        for ids, language in texts:
            passage = _passage(np.asarray(ids), random)
            told = language if recipe.tells_language else str(random.choice(list(vocabulary.languages)))
            pairs.append(
                (Text(_infilled(passage, vocabulary.mask, recipe.mask_rate, random), told), Text(passage, told))
            )
        return pairs

    def pairs(step: int) -> Sequence[Pair]:
        # Summaries are short and need less of it than code.
        rows = training.rows(step, list(map(len, sides)), [4, 1] * len(train))
        return context.processes.shard(
            noised([side[row] for side, own in zip(sides, rows, strict=True) for row in own], step)
        )

    held_out = [side[row] for side in map(training.code, valid) for row in training.sample(side)]
    return training.run(pairs, noised(held_out, 0), None, pace)


def _passage(ids: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Cuts a text at a random place, as a long document is. If every text began at its start, the model would learn
    each language's opening by heart, and not to follow its input."""
    return ids[random.integers(len(ids) // 2 + 1) :]


def _infilled(ids: np.ndarray, mask: int, rate: float, random: np.random.Generator) -> np.ndarray:
    """Hides some tokens, and turns each run of them into one mask."""
    hidden = random.random(len(ids)) < rate
    return np.where(hidden, mask, ids)[~(hidden & np.append(False, hidden)[:-1])]
