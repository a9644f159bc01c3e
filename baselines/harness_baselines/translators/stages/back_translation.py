"""The stage of online back-translation: the current model makes each step's sources."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.core import HarnessError, Split, Stage, StageContext
from harness.support.terminal import log
from harness_baselines.training.schedule import Pace
from harness_baselines.translators.recipes import ENGLISH, BackTranslation
from harness_baselines.translators.stages.training import TranslatorTraining
from harness_baselines.translators.stages.translating import Pair, Text, Translations

_OTHER = {"java": "python", "python": "java"}


def back_translate(
    context: StageContext,
    recipe: BackTranslation,
    train: Sequence[Split],
    valid: Split,
    parents: Sequence[Stage],
    pace: Pace,
) -> dict[str, Any]:
    training = TranslatorTraining(context, recipe, parents)
    corpora = [training.code(split) for split in train]
    short = [_short_rows(split, texts.tokens.lengths, recipe) for split, texts in zip(train, corpora, strict=True)]
    java, python = training.code(valid, "java"), training.references(valid, "python")
    held_out = [(java[row], python[row]) for row in training.sample(java)]

    def pairs(step: int) -> list[Pair]:
        places = training.rows(step, list(map(len, short)), [1, 1])
        functions = [texts[row] for texts, rows, own in zip(corpora, short, places, strict=True) for row in rows[own]]
        return back_translated(
            training.translations, context.processes.shard(functions), recipe, through_summary=step < recipe.m
        )

    def bleu() -> float:
        return training.bleu(held_out, recipe.output_length, recipe.valid_beam)

    return training.run(pairs, held_out, bleu, pace)


def back_translated(
    translations: Translations, functions: Sequence[Text], recipe: BackTranslation, through_summary: bool
) -> list[Pair]:
    """Returns each function as the target of its own greedy translation. Both languages share one search."""
    translations.model.eval()
    texts = functions
    if through_summary:
        texts = translations.best(texts, [ENGLISH] * len(texts), recipe.summary_length, no_repeat_ngram=3)
    sources = translations.best(texts, [_OTHER[function.language] for function in functions], recipe.generated_length)
    translations.model.train()
    return list(zip(sources, functions, strict=True))


def _short_rows(split: Split, lengths: np.ndarray, recipe: BackTranslation) -> np.ndarray:
    most = min(split.most_pieces or recipe.length, recipe.length - 2)
    rows = np.flatnonzero(lengths <= most)
    if not len(rows):
        raise HarnessError(f"Every {split.language} function of {split.origin} has over {most} tokens.")
    log(f"{len(rows):,} of {len(lengths):,} {split.language} functions have at most {most} tokens", "dim")
    return rows
