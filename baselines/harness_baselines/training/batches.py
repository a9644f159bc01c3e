"""From sequences of tokens to packed batches and micro-batches."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
import torch.nn.functional as F

from harness_baselines.modeling.causal import CausalBatch
from harness_baselines.modeling.output import IGNORED
from harness_baselines.modeling.packing import Packed, PairBatch

T = TypeVar("T")

_FILLERS = 3


def interleaved(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """Returns parts of at most `size`. Filled in turn, they have about equal tokens and need few CUDA graphs."""
    count = -(-len(items) // size)
    return [items[first::count] for first in range(count)]


def micro_batches(
    items: Sequence[T], size: int, collate: Callable[[Sequence[T]], Any], fits: Callable[[Any], bool]
) -> list[Any]:
    """Returns batches of at most `size` items, and of fewer if one of them would not fit in memory."""
    while True:
        batches = [collate(part) for part in interleaved(items, size)]
        if (size := min(size, len(items))) <= 1 or all(map(fits, batches)):
            return batches
        size = size * 3 // 4


def pack(sequences: Sequence[np.ndarray], longest: int, fill: bool) -> Packed:
    """Packs sequences. With `fill`, fillers bring the tokens to one of a few counts, so CUDA graphs can be reused.

    No filler is empty or longer than `longest`, and no label refers to one.
    """
    if not fill:
        return Packed.of(sequences)
    missing = _FILLERS + -(sum(map(len, sequences)) + _FILLERS) % (2 * longest)
    return Packed.of([*sequences, *np.array_split(np.zeros(missing, np.int64), _FILLERS)], longest)


def pair_batch(
    sources: Sequence[np.ndarray], targets: Sequence[np.ndarray], lengths: tuple[int, int], fill: bool
) -> PairBatch:
    """Packs pairs whose targets run from the start token to </s>. `lengths` are the longest that each side may be."""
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
