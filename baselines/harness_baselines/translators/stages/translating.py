"""Turning tokens of one language into tokens of another, for scores and for back-translation alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from harness.core import Prediction
from harness.languages.forms import as_plain, as_tokens
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.modeling.causal import CausalLM
from harness_baselines.modeling.generation import generate
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.memory import fits
from harness_baselines.modeling.search import Search
from harness_baselines.training.batches import causal_batch, micro_batches, pair_batch
from harness_baselines.translators.recipes import ENGLISH, Translating, Translation
from harness_baselines.translators.stages.prompts import TranslationPrompts
from harness_baselines.translators.stages.storage import load_translator

_PROMPT_ROOM = 32


class Text(NamedTuple):
    ids: Sequence[int] | np.ndarray
    language: str


Pair = tuple[Text, Text]
"""A source and its target."""


@dataclass(frozen=True)
class Translations:
    """A model with its vocabulary. Every stage uses the layout of PLBART's pretraining."""

    model: Any
    vocabulary: Vocabulary
    length: int
    hardware: Hardware

    @staticmethod
    def load(
        backbone: Path, folder: Path, hardware: Hardware, length: int = 512, training: Translation | None = None
    ) -> "Translations":
        """The model of a stage's `folder`, which may be the backbone's."""
        model = load_translator(backbone, folder, training)
        model.compute_in(hardware.dtype)
        model.to(hardware.device)
        if isinstance(model, CausalLM):
            return PromptedTranslations(model, Vocabulary(backbone), length, hardware)
        length = min(length, model.stock.config.max_position_embeddings)
        return Translations(model, Vocabulary(folder), length, hardware)

    def texts(self, functions: Sequence[str], language: str) -> list[Text]:
        """Encodes functions that are in TransCoder's one-line format."""
        return [Text(ids, language) for ids in self.vocabulary.encode(functions)]

    def tokens(self, text: Text) -> list[str]:
        """Returns the words that BLEU counts."""
        return self.spelled(text).split()

    def start(self, language: str) -> int:
        return self.vocabulary.languages[language]

    def as_source(self, text: Text, into: str = ENGLISH) -> np.ndarray:
        """Frames a source as x </s> [language]."""
        return np.concatenate([self._cut(text), [self.vocabulary.end, self.start(text.language)]])

    def as_target(self, text: Text) -> np.ndarray:
        """Frames a target as [language] y </s>."""
        return np.concatenate([[self.start(text.language)], self._cut(text), [self.vocabulary.end]])

    def batches(self, pairs: Sequence[Pair], size: int, fill: bool = False) -> list[Any]:
        def collate(some: Sequence[Pair]) -> Any:
            sources = [self.as_source(source, target.language) for source, target in some]
            return self._batch(sources, [self.as_target(target) for _, target in some], fill)

        return micro_batches(pairs, size, collate, partial(fits, self.model, self.hardware))

    def _batch(self, sources: Sequence[np.ndarray], targets: Sequence[np.ndarray], fill: bool) -> Any:
        return pair_batch(sources, targets, (self.length, self.length), fill)

    def _cut(self, text: Text) -> np.ndarray:
        return np.asarray(text.ids[: self.length - 2], np.int64)

    def search(
        self, texts: Sequence[Text], into: Sequence[str], steps: int, beam: int = 1, no_repeat_ngram: int = 0
    ) -> Iterator[tuple[int, list[list[int]]]]:
        """Yields each text's index and its `beam` best translations, each text into its own language."""
        search = Search(self.vocabulary.end, steps, beam, beam, length_penalty=1, no_repeat_ngram=no_repeat_ngram)
        sources = list(map(self.as_source, texts, into))
        return generate(self.model, sources, list(map(self.start, into)), search, self.hardware)

    def best(
        self, texts: Sequence[Text], into: Sequence[str], steps: int, beam: int = 1, no_repeat_ngram: int = 0
    ) -> list[Text]:
        found = dict(self.search(texts, into, steps, beam, no_repeat_ngram))
        return [Text(next(iter(found[row]), []), language) for row, language in enumerate(into)]

    def spelled(self, text: Text) -> str:
        return self.vocabulary.decode(list(map(int, text.ids)))


class PromptedTranslations(Translations):
    """A decoder-only model continues a prompt. It reads and writes plain code, as it was pretrained to."""

    @cached_property
    def _prompts(self) -> TranslationPrompts:
        return TranslationPrompts(self.vocabulary)

    def texts(self, functions: Sequence[str], language: str) -> list[Text]:
        return super().texts([as_plain(language, function) for function in functions], language)

    def tokens(self, text: Text) -> list[str]:
        return super().tokens(text) if text.language == ENGLISH else as_tokens(text.language, self.spelled(text))

    def start(self, language: str) -> int:
        return self._prompts.start(language)

    def as_source(self, text: Text, into: str = ENGLISH) -> np.ndarray:
        return self._prompts.prompt(self._cut(text), text.language, into)

    def _batch(self, sources: Sequence[np.ndarray], targets: Sequence[np.ndarray], fill: bool) -> Any:
        longest = max(self.length + _PROMPT_ROOM, *map(len, sources)), self.length
        return causal_batch(sources, targets, longest, fill)


def predict(
    sources: Sequence[str], recipe: Translating, backbone: Path, folder: Path
) -> Iterator[tuple[int, Prediction]]:
    translations = Translations.load(backbone, folder, Hardware.detect(recipe.precision), recipe.length)
    vocabulary = translations.vocabulary
    source, *pivots, target = recipe.route
    texts = translations.texts(sources, source)
    details: list[dict[str, object]] = [{"source_truncated": len(text.ids) + 2 > recipe.length} for text in texts]
    for language in pivots:
        texts = translations.best(texts, [language] * len(texts), recipe.output_length, recipe.beam)
        for own, text in zip(details, texts, strict=True):
            own["summary"] = translations.spelled(text)
    for row, hypotheses in translations.search(texts, [target] * len(texts), recipe.output_length, recipe.beam):
        cut_off = {"cut_off": True} if hypotheses and len(hypotheses[0]) == recipe.output_length else {}
        yield row, Prediction([vocabulary.decode(ids) for ids in hypotheses] or [""], details[row] | cut_off)
