"""Summaries for many sources: batches of similar length, as large as the device allows."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from harness.core import Candidates
from harness.terminal import progress
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.packing import Packed
from harness_baselines.modeling.search import Search, beam_search
from harness_baselines.modeling.summarizer import Summarizer
from harness_baselines.recipes import Architecture
from harness_baselines.training.pieces import Vocabulary
from harness_baselines.training.storage import load_summarizer


@torch.no_grad()
def summarize(
    model: Summarizer,
    architecture: Architecture,
    vocabulary: Vocabulary,
    sources: Sequence[np.ndarray],
    beam: int,
    hardware: Hardware,
) -> Iterator[tuple[int, str]]:
    """Each source's index and summary, longest source first."""
    search = Search(vocabulary.start, vocabulary.end, architecture.target_length, beam)
    wrapped = [vocabulary.wrap(ids, architecture.source_length) for ids in sources]
    waiting = sorted(range(len(wrapped)), key=lambda row: -len(wrapped[row]))
    while waiting:
        size = max(1, hardware.decoding_memory // model.decoding_bytes(len(wrapped[waiting[0]]), search.steps, beam))
        rows, waiting = waiting[:size], waiting[size:]
        batch = Packed.of([wrapped[row] for row in rows]).to(hardware.device)
        answers = beam_search(model.encode(batch, beam), len(rows), search, hardware.device)
        for row, hypotheses in zip(rows, answers, strict=True):
            yield row, vocabulary.decode(hypotheses[0] if hypotheses else [])


def predict(
    title: str, backbone: Path, folder: Path, sources: Sequence[str], beam: int, precision: str
) -> list[Candidates]:
    hardware, vocabulary = Hardware.detect(precision), Vocabulary(backbone)
    model, architecture = load_summarizer(backbone, folder)
    model.requires_grad_(False).encoder.compute_in(hardware.dtype)
    pieces = vocabulary.encode(sources)
    rows = [pieces[row] for row in range(len(pieces))]
    summaries = {}
    with progress(title, len(sources)) as update:
        for row, summary in summarize(model.to(hardware.device), architecture, vocabulary, rows, beam, hardware):
            summaries[row] = summary
            update(len(summaries))
    return [[summaries[row]] for row in range(len(sources))]
