"""What the stages that train a translator share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import torch

from harness.core import Split, Stage, StageContext
from harness.metrics.bleu import Bleu, bleu_statistics
from harness_baselines.backbones.vocabulary import Ragged, tokenized
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.training.loop import Objective, train
from harness_baselines.training.sampling import sample_rows, shuffled_rows
from harness_baselines.training.schedule import Pace
from harness_baselines.translators.recipes import ENGLISH, Translation
from harness_baselines.translators.stages.storage import save_translator
from harness_baselines.translators.stages.translating import Pair, Text, Translations


class Texts:
    """One side of a split, in tokens."""

    def __init__(self, tokens: Ragged, language: str) -> None:
        self.tokens, self.language = tokens, language

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, row: int) -> Text:
        return Text(self.tokens[row], self.language)


class TranslatorTraining:
    def __init__(self, context: StageContext, recipe: Translation, parents: Sequence[Stage]) -> None:
        self.context, self.recipe, self.schedule = context, recipe, recipe.schedule
        self._backbone, self._start = parents[0], context.need(parents[1])
        hardware = Hardware.detect(self.schedule.precision)
        self.translations = Translations.load(
            context.need(self._backbone), self._start, hardware, recipe.length, recipe
        )

    def code(self, split: Split, language: str | None = None) -> Texts:
        return self._texts(split, "source", language or split.language)

    def references(self, split: Split, language: str = ENGLISH) -> Texts:
        return self._texts(split, "reference", language)

    def _texts(self, split: Split, side: Literal["source", "reference"], language: str) -> Texts:
        plain = language if self.translations.vocabulary.decoder_only else None
        return Texts(tokenized(self.context, self._backbone, split, side, plain), language)

    def rows(self, step: int, sizes: Sequence[int], weights: Sequence[float]) -> list[list[int]]:
        """A step's rows of each of several data sets, which have fixed shares of it and each their own epochs."""
        spare = self.schedule.batch_size - len(sizes)
        counts = 1 + np.diff(np.round(np.cumsum(weights) / sum(weights) * spare), prepend=0).astype(int)
        return [
            shuffled_rows(size, step * count, count, self.schedule.seed + 2**32 * number)
            for number, (size, count) in enumerate(zip(sizes, counts.tolist(), strict=True))
        ]

    def sample(self, texts: Texts) -> list[int]:
        return sample_rows(len(texts), self.schedule.valid_examples)

    def bleu(self, pairs: Sequence[Pair], steps: int, beam: int = 1) -> float:
        """Corpus BLEU on whitespace tokens."""
        translations, own = self.translations, self.context.processes.shard(pairs)
        targets = [target for _, target in own]
        guesses = translations.best([source for source, _ in own], [each.language for each in targets], steps, beam)
        tokens = (map(translations.tokens, side) for side in (guesses, targets))
        return Bleu().aggregate(self.context.processes.concatenate(map(bleu_statistics, *tokens)))

    def run(
        self,
        pairs: Callable[[int], Sequence[Pair]],
        valid: Sequence[Pair],
        bleu: Callable[[], float] | None,
        pace: Pace,
    ) -> dict[str, Any]:
        """Trains on this process's share of each step's pairs, saves the model and gives the report."""
        model, hardware, processes = self.translations.model, self.translations.hardware, self.context.processes
        batches = partial(self.translations.batches, size=pace.micro_batch_size)
        objective = Objective(
            lambda step, fill: batches(pairs(step), fill=fill), lambda: batches(processes.shard(valid)), bleu
        )
        torch.manual_seed(self.schedule.seed)
        report = train(self.context, model, objective, self.schedule, hardware, pace.checkpoint_seconds)
        if processes.is_main:
            save_translator(model, self._start, self.context.folder)
        return report
