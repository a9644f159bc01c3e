"""The key-value cache of a beam search, which every packed decoder shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from harness_baselines.modeling.attention import stored_attention
from harness_baselines.modeling.graphs import Replayed


class CachedDecoding(ABC):
    """One position at a time, for `beam` hypotheses of each example.

    An example's hypotheses share one store of all the keys that any of them has made, after those of any prompt.
    Each sees its own ancestors through a mask, so reordering a beam copies no keys.

    The stores change shape only when they are full or many of their examples have finished. Between those times
    every step is the same work on the same tensors, which a CUDA graph can replay.
    """

    def __init__(
        self, past: list[Tensor], prompt_mask: Tensor, head: Callable[[Tensor], Tensor], beam: int, graphs: bool
    ) -> None:
        """Each layer's `past` keys and values are [2, examples, heads, slots, size]; the mask is [examples, slots]."""
        self.past, self.head, self.beam = past, head, beam
        self.replayed = Replayed() if graphs else None
        examples, self.prompt_slots = prompt_mask.shape
        self.ancestors = prompt_mask[:, None].repeat(1, beam, 1)  # [examples, beam, slots]
        self.tokens = prompt_mask.new_zeros(examples, beam, dtype=torch.long)
        self.live = torch.arange(examples, device=prompt_mask.device)  # The stores' unfinished examples.
        self.length, self.position = 0, self.tokens.new_zeros(1)

    @abstractmethod
    def states(self, slots: Tensor) -> Tensor:
        """Returns [examples * beam, hidden] for `tokens` at `position`, whose keys go to these slots."""

    @abstractmethod
    def keep(self, examples: Tensor) -> None:
        """Drops whatever else is held for the other examples."""

    def step(self, tokens: Tensor) -> Tensor:
        # A capture costs a few steps, so with graphs the shapes change less often.
        growth, least_finished = (32, 32) if self.replayed else (16, 1)
        if self.prompt_slots + self.length * self.beam == self.ancestors.shape[2]:
            self._reshape(growth)
        elif len(self.tokens) - len(self.live) >= max(least_finished, len(self.tokens) // 8):
            self._reshape(0)
        self.tokens[self.live] = tokens.view(-1, self.beam)
        self.position.fill_(self.length)
        self.length += 1
        x = self.replayed(self._advance) if self.replayed else self._advance()
        return self.head(x.unflatten(0, (-1, self.beam)).index_select(0, self.live).flatten(0, 1))

    def reorder(self, parents: Tensor, kept: Tensor | None) -> None:
        if self.beam > 1:
            self.ancestors[self.live] = self.ancestors[self.live].take_along_dim(parents[:, :, None], dim=1)
        if kept is not None:
            self.live = self.live[kept]

    def attend_self(self, past: Tensor, slots: Tensor, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        past[0].index_copy_(2, slots, self._by_example(k))
        past[1].index_copy_(2, slots, self._by_example(v))
        return self.attend(q, past, self.ancestors)

    def attend(self, q: Tensor, keys_values: Tensor, mask: Tensor) -> Tensor:
        """The query heads that share a key head attend together, so its keys are read once and never copied."""
        queries = self._by_example(q)
        groups = queries.shape[1] // keys_values.shape[2]
        grouped = queries.unflatten(1, (-1, groups)).flatten(2, 3)  # [examples, key heads, groups * beam, size]
        mask = mask.repeat(1, groups, 1) if groups > 1 else mask
        attended = stored_attention(grouped, keys_values[0], keys_values[1], mask[:, None])
        return attended.reshape(queries.shape).transpose(1, 2).reshape(len(q), -1)

    def _reshape(self, growth: int) -> None:
        """Drops the finished examples, and makes room for `growth` more positions."""
        if len(self.live) < len(self.tokens):
            self.keep(self.live)
            self.ancestors, self.tokens = self.ancestors[self.live], self.tokens[self.live]
            for index, past in enumerate(self.past):
                self.past[index] = past.index_select(1, self.live)
            self.live = torch.arange(len(self.live), device=self.live.device)
        if growth:
            self.ancestors = F.pad(self.ancestors, (0, growth * self.beam))
            for index, past in enumerate(self.past):
                self.past[index] = F.pad(past, (0, 0, 0, growth * self.beam))
        if self.replayed:
            self.replayed = Replayed()

    def _advance(self) -> Tensor:
        own = torch.arange(self.beam, device=self.position.device)
        slots = self.prompt_slots + self.position * self.beam + own
        self.ancestors.index_copy_(2, slots, (own == own[:, None]).expand(len(self.ancestors), -1, -1))
        return self.states(slots)

    def _by_example(self, x: Tensor) -> Tensor:
        """Reshapes [examples * beam, heads, size] to [examples, heads, beam, size]."""
        return x.unflatten(0, (-1, self.beam)).transpose(1, 2)
