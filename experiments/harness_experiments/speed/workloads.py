"""What each kind of training step does: its model, its real examples, and its loss on padded tensors."""

import copy
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.output import IGNORED
from harness_baselines.modeling.translator import Translator
from harness_baselines.summarizers.recipes import Architecture, LanguageAdapter, Muting
from harness_baselines.summarizers.stages.batches import MaskedPairs, Pool, Summaries
from harness_baselines.training.schedule import Optimizer, Schedule
from harness_baselines.translators.stages.back_translation import back_translated
from harness_baselines.translators.stages.translating import Text, Translations
from harness_experiments import reference
from harness_experiments.reference import END, LANGUAGES, PAD
from harness_experiments.speed import data, models
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.models import LANGUAGE_TOKENS, ON_GPU

LONGEST = 256
PROBED = 4


def workload(bench: Bench, name: str) -> Any:
    if name in ("sumgen", "back-translation"):
        return Translating(bench) if name == "sumgen" else BackTranslating(bench)
    if name == "mlm-adapter":
        return Masking(bench, ["ruby"])
    adapters = {"full": [], "task-adapter": ["task"]}.get(name, LANGUAGES)
    return Summarizing(bench, adapters, Muting("drop", None) if name == "advfusion" else None)


def padded(packed: Any, values: Tensor, length: int | None, filler: int = PAD) -> Any:
    """The stock side pads the very batch that ours gets, so masks and cuts are the same."""
    table = pad_sequence(packed.split(values), batch_first=True, padding_value=filler)
    return F.pad(table, (0, length - table.shape[1] if length else 0), value=filler)


class Workload:
    """`steps` holds each step's examples. The loss on those of `probe` shows that two sides agree."""

    bench: Bench
    steps: list[Any]
    optimizer = Optimizer()
    fixed_lengths: tuple[int, ...]

    @property
    def rate(self) -> float:
        """Enough for the loss to fall in a few steps."""
        return self.bench.size(5e-5, 3e-3)

    def model(self, dropout: float) -> Any:
        raise NotImplementedError

    def stock_model(self, dropout: float) -> Any:
        return self.model(dropout)

    def generator(self, model: Any, hardware: Hardware) -> Any:
        """What makes a step's examples from those drawn, if anything does."""

    def stock_generator(self, model: Any, hardware: Hardware, size: int) -> Any:
        """The same with `generate()`, on `size` functions of similar length at once."""

    def grouped_steps(self) -> list[Any]:
        """A step of many micro-batches needs no examples from the others."""
        return self.steps

    def padded(self, batch: Any, lengths: Sequence[Any]) -> Any:
        sources, targets = batch.sources, batch.targets
        return (
            padded(sources, sources.ids, lengths[0]),
            padded(targets, targets.ids, lengths[1]),
            padded(targets, batch.labels, lengths[1], IGNORED),
        )


class Summarizing(Workload):
    fixed_lengths: tuple[int, ...] = LONGEST, 64

    def __init__(self, bench: Bench, adapters: Sequence[str], muting: Any = None) -> None:
        self.bench, self.adapters, self.muting, self.vocabulary = bench, adapters, muting, data.vocabulary(bench)
        examples = [(*pair, language) for language in LANGUAGES for pair in data.pairs(bench, language)]
        size, count = bench.size((64, 40) if ON_GPU else (8, 3), (4, 2))
        sources, targets, languages = zip(*data.drawn(examples, size * count + PROBED, 0), strict=True)
        self.pool = Pool(self.vocabulary.encode(sources), self.vocabulary.encode(targets), np.array(languages))
        self.steps = np.arange(size * count).reshape(count, size).tolist()
        self.probe = list(range(size * count, len(sources)))

    def model(self, dropout: float) -> Any:
        return models.summarizer(self.bench, self.adapters, dropout)

    def length(self, row: Any) -> Any:
        return len(self.pool.sources[row])

    def grouped_steps(self) -> list[Any]:
        by_length = np.reshape(sorted(np.ravel(self.steps), key=self.length), (len(self.steps), -1))
        return np.random.default_rng(0).permutation(by_length).tolist()

    def batches(self, rows: Sequence[Any], fill: bool = False, plain: bool = False) -> list[Any]:
        """`plain` mutes nothing, as the stock library cannot mute an adapter for each example."""
        architecture = Architecture(LONGEST, 128, 6, 2048, 0.1)
        collate = Summaries(self.vocabulary, architecture, self.adapters, None if plain else self.muting)
        return [collate(self.pool, rows, 0, fill)]

    @staticmethod
    def stock_loss(model: Any, *tensors: Tensor) -> Tensor:
        sources, prefixes, labels = tensors
        logits = reference.logits(model, reference.encode(model, sources), sources == PAD, prefixes)
        return F.cross_entropy(logits.flatten(0, 1), labels.flatten())


class Masking(Summarizing):
    def model(self, dropout: float) -> Any:
        return models.masked_lm(self.bench, dropout)

    def length(self, row: Any) -> Any:
        return len(self.pool.sources[row]) + len(self.pool.targets[row])

    def batches(self, rows: Sequence[Any], fill: bool = False, plain: bool = False) -> list[Any]:
        recipe = LanguageAdapter("ruby", 16, 0.15, LONGEST, 0.1, Schedule(1, 0, 0, len(rows), 1, 1, "auto", 0))
        return [MaskedPairs(self.vocabulary, recipe)(self.pool, rows, rows[0], fill)]

    def padded(self, batch: Any, lengths: Sequence[Any]) -> Any:
        sources = batch.sources
        labels = torch.full_like(sources.ids, IGNORED).index_put((batch.chosen,), batch.labels)
        return padded(sources, sources.ids, lengths[0]), padded(sources, labels, lengths[0], IGNORED)

    @staticmethod
    def stock_loss(model: Any, *tensors: Tensor) -> Tensor:
        sources, labels = tensors
        return F.cross_entropy(model.head(reference.encode(model, sources)).flatten(0, 1), labels.flatten())


class Translating(Workload):
    """Summarize-and-generate: Java and Python to English, and back."""

    optimizer, fixed_lengths, wrapper = Optimizer(clip_norm=0.1), (LONGEST, LONGEST), Translator
    vocabulary: Any = SimpleNamespace(end=END, languages=LANGUAGE_TOKENS)

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        size, count = bench.size((1024, 4) if ON_GPU else (8, 3), (4, 2))
        self.steps = [self.draw(size, seed) for seed in range(count)]
        self.probe = self.draw(PROBED, count)

    def draw(self, size: int, seed: int) -> list[Any]:
        pairs: list[Any] = []
        for language in ("java", "python"):
            code, summaries = zip(*data.drawn(data.pairs(self.bench, language), size // 2, seed), strict=True)
            pairs += zip(self.texts(code, language), self.texts(summaries, "english"), strict=True)
        return [pair[::-1] if row % 2 else pair for row, pair in enumerate(pairs)]

    def texts(self, lines: Sequence[str], language: str) -> list[Any]:
        longest = self.bench.size(LONGEST, 48) - 2
        return [Text(ids[:longest], language) for ids in data.vocabulary(self.bench).encode(lines)]

    def model(self, dropout: float) -> Any:
        return self.wrapper(models.plbart(self.bench, dropout), dropout)

    def length(self, pair: Any) -> Any:
        source, target = (len(text.ids) for text in pair)
        return source > target, source + target

    def translations(self, model: Any = None, hardware: Any = None) -> Any:
        return Translations(model, self.vocabulary, 512, hardware)

    def batches(self, pairs: Sequence[Any], fill: bool = False, plain: bool = False) -> list[Any]:
        return self.translations().batches(pairs, len(pairs) if plain else 32, fill)

    @staticmethod
    def stock_loss(model: Any, sources: Any, prefixes: Tensor, labels: Tensor) -> Tensor:
        return model.stock(sources, sources != PAD, prefixes, labels=labels, use_cache=False).loss


def end_only_where(logits: Tensor, ending: Tensor) -> Tensor:
    logits[:, END] = torch.where(ending, 1e4, -1e4)
    return logits


class EndsAtSourceLength(Translator):
    def encode(self, sources: Any, beam: int, graphs: bool = False) -> Any:
        decoder, lengths = super().encode(sources, beam, graphs), sources.offsets.diff() - 2

        def reorder(parents: Tensor, kept: Any) -> None:
            nonlocal lengths
            lengths = lengths if kept is None else lengths[kept]
            decoder.reorder(parents, kept)

        return SimpleNamespace(
            step=lambda tokens: end_only_where(decoder.step(tokens), lengths < decoder.length), reorder=reorder
        )


class BackTranslating(Translating):
    """The weights are random, so both sides end each translation at its source's length, as a trained model would."""

    wrapper = EndsAtSourceLength

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.probe = [(function, function) for function in self.probe]

    def draw(self, size: int, seed: int) -> list[Any]:
        functions = []
        for language in ("java", "python"):
            lines = data.drawn(data.functions(self.bench, language), 4 * size, seed)
            texts = self.texts(lines, language)
            functions += [text for text in texts if len(text.ids) < LONGEST - 2][: size // 2]
        return functions

    def generator(self, model: Any, hardware: Hardware) -> Any:
        translations = self.translations(model, hardware)
        recipe: Any = SimpleNamespace(generated_length=LONGEST)
        return lambda functions: self.checked(back_translated(translations, functions, recipe, False))

    def stock_generator(self, model: Any, hardware: Hardware, size: int) -> Any:
        generator = copy.deepcopy(model.stock).to(hardware.dtype).eval()

        def translated(functions: Sequence[Any]) -> Any:
            ids = reference.pad(list(map(self.translations().as_source, functions))).to(hardware.device)
            lengths = torch.tensor([len(text.ids) for text in functions], device=hardware.device)
            others = ["python" if text.language == "java" else "java" for text in functions]
            answers = generator.generate(
                ids,
                attention_mask=ids != PAD,
                decoder_start_token_id=[LANGUAGE_TOKENS[language] for language in others],
                logits_processor=[lambda made, logits: end_only_where(logits, lengths < made.shape[1])],
                max_new_tokens=LONGEST,
            )
            sources = [answer[1 : [*answer, END].index(END)] for answer in answers.tolist()]
            return zip(map(Text, sources, others), functions, strict=True)

        def examples(functions: Sequence[Any]) -> list[Any]:
            generator.load_state_dict(model.stock.state_dict())
            waiting = sorted(range(len(functions)), key=lambda row: len(functions[row].ids))
            pairs: dict[int, Any] = {}
            for first in range(0, len(waiting), size):
                rows = waiting[first : first + size]
                pairs |= zip(rows, translated([functions[row] for row in rows]), strict=True)
            return self.checked([pairs[row] for row in range(len(functions))])

        return examples

    def checked(self, pairs: list[Any]) -> list[Any]:
        assert all(len(source.ids) == len(target.ids) for source, target in pairs), "A translation has another length."
        return pairs
