"""Searches for many sources: batches of similar length, as large as the device allows."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from harness.core import HarnessError
from harness.support.terminal import log
from harness_baselines.modeling.hardware import Hardware, is_out_of_memory
from harness_baselines.modeling.packing import Packed
from harness_baselines.modeling.search import Search, beam_search


@torch.no_grad()
def generate(
    model: Any,
    sources: Sequence[np.ndarray],
    starts: Sequence[int],
    search: Search,
    hardware: Hardware,
    most: int | None = None,
) -> Iterator[tuple[int, list[list[int]]]]:
    """Yields each source's index and hypotheses, longest first. At `most` so many are searched at once."""
    waiting = sorted(range(len(sources)), key=lambda row: -len(sources[row]))
    memory = hardware.decoding_memory
    while waiting:
        each = model.decoding_bytes(len(sources[waiting[0]]), search.steps, search.beam)
        rows = waiting[: max(1, memory // each)][:most]
        batch = Packed.of([sources[row] for row in rows]).to(hardware.device)
        first = torch.tensor([starts[row] for row in rows], device=hardware.device)
        try:
            found = beam_search(model.encode(batch, search.beam, hardware.graphs), first, search)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if len(rows) == 1:
                raise HarnessError("Memory ran out in decoding one example. Lower the beam or the lengths.") from None
            memory = len(rows) // 2 * each
            log(f"Out of memory; going on with batches of {len(rows) // 2}", "yellow")
        else:
            waiting = waiting[len(rows) :]
            yield from zip(rows, found, strict=True)
