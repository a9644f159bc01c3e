"""Sequences laid end to end, with no padding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


class Packed(NamedTuple):
    ids: Tensor  # [tokens]
    positions: Tensor  # [tokens], from 0 in each sequence
    offsets: Tensor  # [sequences + 1], int32
    longest: int  # No sequence is longer.

    @classmethod
    def of(cls, sequences: Sequence[np.ndarray], longest: int | None = None) -> "Packed":
        lengths = np.array([len(sequence) for sequence in sequences])
        offsets = np.concatenate([[0], lengths.cumsum()])
        return cls(
            ids=torch.from_numpy(np.concatenate(sequences, dtype=np.int64)),
            positions=torch.from_numpy(np.arange(offsets[-1]) - offsets[:-1].repeat(lengths)),
            offsets=torch.from_numpy(offsets).int(),
            longest=longest or int(lengths.max()),
        )

    def to(self, device: torch.device) -> "Packed":
        return Packed(self.ids.to(device), self.positions.to(device), self.offsets.to(device), self.longest)

    def split(self, x: Tensor) -> Sequence[Tensor]:
        """Splits [tokens, ...] into a [length, ...] for each sequence."""
        return x.split(self.offsets.diff().tolist())

    def mask(self) -> Tensor:
        """Returns [sequences, longest]: which slots of `padded` hold real tokens."""
        return torch.arange(self.longest, device=self.ids.device) < self.offsets.diff()[:, None]

    def padded(self, x: Tensor) -> Tensor:
        """Pads [tokens, ...] to [sequences, longest, ...]."""
        slots = self.offsets[:-1, None] + torch.arange(self.longest, device=x.device)
        return x.index_select(0, slots.flatten().clamp(max=len(x) - 1)).unflatten(0, slots.shape)


def shared_prefixes(sequences: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The packed tokens that do not continue a prefix of the sequence before, and each token's place among those."""
    copies, before, count = [np.zeros(0, np.int64)], sequences[0][:0], 0
    for sequence in sequences:
        shortest = min(len(sequence), len(before))
        shared = int(np.cumprod(sequence[:shortest] == before[:shortest]).sum())
        copies.append(np.concatenate([copies[-1][:shared], count + np.arange(len(sequence) - shared)]))
        before, count = sequence, count + len(sequence) - shared
    places = np.concatenate(copies)
    return np.unique(places, return_index=True)[1], places


class PairBatch(NamedTuple):
    sources: Packed
    targets: Packed  # The decoder's input, from its start token.
    labels: Tensor  # [target tokens], up to </s>
    muted: Tensor | None = None  # [source tokens, adapters]
    zero: bool = False
