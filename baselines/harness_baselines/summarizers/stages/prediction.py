"""Summaries for many sources."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from harness.core import Prediction
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.modeling.generation import generate
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.search import Search
from harness_baselines.summarizers.recipes import Architecture, Summarizing
from harness_baselines.summarizers.stages.storage import load_summarizer


def summarize(
    model: Any,
    architecture: Architecture,
    vocabulary: Vocabulary,
    sources: Sequence[np.ndarray],
    beam: int,
    hardware: Hardware,
) -> Iterator[tuple[int, str]]:
    """The index and the summary of each source, as the vocabulary wraps it."""
    start, *forced = vocabulary.before_summary
    # CodeXGLUE's models are published with plain sums of log-probabilities; pretrained decoders divide by length.
    length_penalty = 1 if architecture.kind in ("encoder-decoder", "decoder-only") else 0
    search = Search(vocabulary.end, architecture.target_length, beam, 1, length_penalty, next(iter(forced), None))
    for row, hypotheses in generate(model, sources, [start] * len(sources), search, hardware):
        ids = [*next(iter(hypotheses), []), start]
        yield row, vocabulary.decode(ids[: ids.index(start)])  # As in CodeXGLUE, a second start ends it.


def predict(
    sources: Sequence[str], recipe: Summarizing, backbone: Path, trained: Path
) -> Iterator[tuple[int, Prediction]]:
    vocabulary, (model, architecture) = Vocabulary(backbone), load_summarizer(backbone, trained)
    hardware = Hardware.detect(recipe.precision, model.packed)
    model.requires_grad_(False).compute_in(hardware.dtype)
    tokens = list(vocabulary.encode(sources))
    wrapped = [vocabulary.as_code(ids, architecture.source_length, recipe.language) for ids in tokens]
    room = architecture.source_length - len(
        vocabulary.as_code(tokens[0][:0], architecture.source_length, recipe.language)
    )
    for row, summary in summarize(model.to(hardware.device), architecture, vocabulary, wrapped, recipe.beam, hardware):
        yield row, Prediction([summary], {"source_truncated": len(tokens[row]) > room})
