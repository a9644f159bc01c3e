"""From functions and their summaries to a step's batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from harness.core import Split, Stage, StageContext
from harness.support.process_group import ProcessGroup
from harness_baselines.backbones.vocabulary import Ragged, Vocabulary, tokenized
from harness_baselines.modeling.causal import CausalBatch
from harness_baselines.modeling.masked_lm import MaskedBatch
from harness_baselines.modeling.output import IGNORED
from harness_baselines.modeling.packing import PairBatch
from harness_baselines.summarizers.recipes import Architecture, LanguageAdapter, Muting
from harness_baselines.training.batches import causal_batch, micro_batches, pack, pair_batch
from harness_baselines.training.loop import Objective
from harness_baselines.training.sampling import sample_rows, shuffled_rows
from harness_baselines.training.schedule import Schedule


@dataclass(frozen=True)
class Pool:
    """The examples of several languages' splits, one after another."""

    sources: Ragged
    targets: Ragged
    languages: np.ndarray

    @classmethod
    def of(cls, context: StageContext, backbone: Stage, splits: Sequence[Split]) -> "Pool":
        sources = [tokenized(context, backbone, split, "source") for split in splits]
        targets = [tokenized(context, backbone, split, "reference") for split in splits]
        languages = np.repeat([split.language for split in splits], [len(part) for part in sources])
        return cls(Ragged.join(sources), Ragged.join(targets), languages)

    def rows_for(self, step: int, schedule: Schedule) -> list[int]:
        return shuffled_rows(len(self.sources), step * schedule.batch_size, schedule.batch_size, schedule.seed)

    def sample(self, count: int) -> dict[str, list[int]]:
        """Returns up to `count` rows of each language; the same ones for every system and seed."""
        rows = {str(name): np.flatnonzero(self.languages == name) for name in dict.fromkeys(self.languages)}
        return {name: own[sample_rows(len(own), count)].tolist() for name, own in rows.items()}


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


def objective_of(
    train: Pool,
    valid: Pool,
    collate: Callable[[Pool, Sequence[int], int, bool], Any],
    schedule: Schedule,
    processes: ProcessGroup,
    micro_batch_size: int,
    bleu: Callable[[], float] | None = None,
    fits: Callable[[Any], bool] = lambda batch: True,
) -> Objective:
    """Returns the objective whose every step has the next shuffled rows."""

    def batches(pool: Pool, rows: Sequence[int], step: int, fill: bool) -> list[Any]:
        return micro_batches(
            processes.shard(rows), micro_batch_size, lambda part: collate(pool, part, step, fill), fits
        )

    held_out = [row for rows in valid.sample(schedule.valid_examples).values() for row in rows]
    return Objective(
        lambda step, fill: batches(train, train.rows_for(step, schedule), step, fill),
        lambda: batches(valid, held_out, 0, False),
        bleu,
    )
