"""Which examples each step sees, and how they become a packed batch. A step's batch depends only on its number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from harness.core import Split, Stage, T, Workspace
from harness_baselines.modeling.causal import CausalBatch
from harness_baselines.modeling.masked_lm import MaskedBatch
from harness_baselines.modeling.output import IGNORED
from harness_baselines.modeling.packing import Packed, PairBatch
from harness_baselines.recipes import Architecture, LanguageAdapter, Muting, Schedule
from harness_baselines.training.pieces import Ragged, Vocabulary, tokenized

_FILLERS = 3


@dataclass(frozen=True)
class Pool:
    """The examples of several languages' splits, one after another."""

    sources: Ragged
    targets: Ragged
    languages: np.ndarray

    @classmethod
    def of(cls, work: Workspace, backbone: Stage, splits: Sequence[Split]) -> "Pool":
        sources = [tokenized(work, backbone, split, "source") for split in splits]
        targets = [tokenized(work, backbone, split, "reference") for split in splits]
        languages = np.repeat([split.language for split in splits], [len(part) for part in sources])
        return cls(Ragged.join(sources), Ragged.join(targets), languages)

    def rows_for(self, step: int, schedule: Schedule) -> list[int]:
        return shuffled_rows(len(self.sources), step * schedule.batch_size, schedule.batch_size, schedule.seed)

    def sample(self, count: int) -> dict[str, list[int]]:
        """Up to `count` rows of each language; the same ones for every system and seed."""
        rows = {str(name): np.flatnonzero(self.languages == name) for name in dict.fromkeys(self.languages)}
        return {name: own[sample_rows(len(own), count)].tolist() for name, own in rows.items()}


def shuffled_rows(size: int, first: int, count: int, seed: int) -> list[int]:
    """A stretch of an endless stream of shuffled epochs."""
    return [int(_shuffled(size, seed, place // size)[place % size]) for place in range(first, first + count)]


def dealt(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """Micro-batches of at most `size`. Dealt in turn, they have about the same tokens and need few CUDA graphs."""
    count = -(-len(items) // size)
    return [items[first::count] for first in range(count)]


def micro_batches(
    items: Sequence[T], size: int, collate: Callable[[Sequence[T]], Any], fits: Callable[[Any], bool]
) -> list[Any]:
    """Of at most `size` items, and of fewer if one of them would not fit in memory."""
    while True:
        batches = [collate(part) for part in dealt(items, size)]
        if (size := min(size, len(items))) <= 1 or all(map(fits, batches)):
            return batches
        size = size * 3 // 4


def sample_rows(size: int, count: int) -> list[int]:
    """The same ones for every system and seed."""
    return shuffled_rows(size, 0, min(size, count), 0)


@lru_cache(maxsize=16)
def _shuffled(size: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(size)


def pack(sequences: Sequence[np.ndarray], longest: int, fill: bool) -> Packed:
    """With `fill`, filler sequences bring the tokens to one of a few counts, so that CUDA graphs can be reused.

    No filler is empty or longer than `longest`, and no label refers to one.
    """
    if not fill:
        return Packed.of(sequences)
    missing = _FILLERS + -(sum(map(len, sequences)) + _FILLERS) % (2 * longest)
    return Packed.of([*sequences, *np.array_split(np.zeros(missing, np.int64), _FILLERS)], longest)


def pair_batch(
    sources: Sequence[np.ndarray], targets: Sequence[np.ndarray], lengths: tuple[int, int], fill: bool
) -> PairBatch:
    """Each target runs from the decoder's start piece to </s>. `lengths` are the longest that each side may be."""
    inputs = pack([ids[:-1] for ids in targets], lengths[1], fill)
    labels = torch.from_numpy(np.concatenate([ids[1:] for ids in targets]))
    labels = F.pad(labels, (0, len(inputs.ids) - len(labels)), value=IGNORED)
    return PairBatch(pack(sources, lengths[0], fill), inputs, labels)


def causal_batch(
    sources: Sequence[np.ndarray], targets: Sequence[np.ndarray], lengths: tuple[int, int], fill: bool
) -> CausalBatch:
    """`pair_batch` for a decoder-only model: each target continues its source."""
    sequences = pack([np.concatenate([*pair])[:-1] for pair in zip(sources, targets, strict=True)], sum(lengths), fill)
    ends = sequences.offsets[1:].tolist()
    chosen = np.concatenate([np.arange(end - len(ids) + 1, end) for ids, end in zip(targets, ends, strict=False)])
    extra = (0, -len(chosen) % (2 * lengths[1]) if fill else 0)
    labels = np.pad(np.concatenate([ids[1:] for ids in targets]), extra, constant_values=IGNORED)
    return CausalBatch(sequences, torch.from_numpy(np.pad(chosen, extra)), torch.from_numpy(labels))


@dataclass(frozen=True)
class Summaries:
    vocabulary: Vocabulary
    architecture: Architecture
    adapters: Sequence[str] = ()
    muting: Muting | None = None

    def code(self, pool: Pool, rows: Sequence[int]) -> list[np.ndarray]:
        length = self.architecture.source_length
        return [self.vocabulary.as_code(pool.sources[row], length, pool.languages[row]) for row in rows]

    def __call__(self, pool: Pool, rows: Sequence[int], step: int, fill: bool) -> PairBatch | CausalBatch:
        source_length, target_length = self.architecture.source_length, self.architecture.target_length
        code = self.code(pool, rows)
        summaries = [self.vocabulary.as_summary(pool.targets[row], target_length) for row in rows]
        batch = (causal_batch if self.vocabulary.decoder_only else pair_batch)(
            code, summaries, (source_length, target_length), fill
        )
        if self.muting is None:
            return batch
        names = np.array([self.muting.adapter or pool.languages[row] for row in rows])
        lengths = batch.sources.offsets.diff()[: len(rows)].tolist()
        muted = (names[:, None] == np.array(self.adapters)).repeat(lengths, axis=0)
        muted = np.pad(muted, ((0, len(batch.sources.ids) - len(muted)), (0, 0)))
        return batch._replace(muted=torch.from_numpy(muted), zero=self.muting.how == "zero")


@dataclass(frozen=True)
class MaskedPairs:
    """<s> summary </s> code </s>, as CodeBERT was pretrained, with BERT's 80/10/10 corruption."""

    vocabulary: Vocabulary
    recipe: LanguageAdapter

    def __call__(self, pool: Pool, rows: Sequence[int], step: int, fill: bool) -> MaskedBatch:
        pairs, places, answers = zip(*(self._corrupted(pool, row, step) for row in rows), strict=True)
        sources = pack(pairs, self.recipe.length, fill)
        chosen = np.concatenate([own + first for own, first in zip(places, sources.offsets.tolist(), strict=False)])
        # When filling, the number of labels follows from the number of tokens, so it adds no shapes.
        extra = (0, round(self.recipe.mask_rate * len(sources.ids)) + len(rows) - len(chosen) if fill else 0)
        labels = np.pad(np.concatenate(answers), extra, constant_values=IGNORED)
        return MaskedBatch(sources, torch.from_numpy(np.pad(chosen, extra)), torch.from_numpy(labels))

    def _corrupted(self, pool: Pool, row: int, step: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The pair, the chosen places and what stood there. They do not depend on the rest of the batch."""
        vocabulary, length = self.vocabulary, self.recipe.length
        summary = vocabulary.as_summary(pool.targets[row], length // 2)
        ids = np.concatenate([summary, vocabulary.as_code(pool.sources[row], length + 1 - len(summary))[1:]])
        random = np.random.default_rng([self.recipe.schedule.seed, step, row])
        text = np.flatnonzero((ids != vocabulary.start) & (ids != vocabulary.end))
        chosen = random.permutation(text)[: max(1, int(self.recipe.mask_rate * len(text) + random.random()))]
        labels, luck = ids[chosen], random.random(len(chosen))
        noise = random.integers(vocabulary.size, size=len(chosen))
        ids[chosen] = np.where(luck < 0.8, vocabulary.mask, np.where(luck < 0.9, noise, labels))
        return ids, chosen, labels
