"""From tokenized functions to their ranked translations."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from harness.core import HarnessError, Prediction, Task
from harness_baselines.modeling.generation import generate
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.search import Search
from harness_baselines.transcoder.bpe import FastBpe, joined, read_codes
from harness_baselines.transcoder.checkpoint import END, UNKNOWN, Checkpoint
from harness_baselines.transcoder.model import Xlm
from harness_baselines.transcoder.settings import POSITIONS, TransCoderSettings

_LEAST_COVERAGE = 0.9


def translate(
    sources: Sequence[str], checkpoint_file: Path, codes: Path, task: Task, settings: TransCoderSettings, eps: float
) -> Iterator[tuple[int, Prediction]]:
    assert task.target
    bpe, checkpoint = FastBpe(read_codes(codes)), Checkpoint.read(checkpoint_file)
    tokens = checkpoint.tokens
    if (coverage := bpe.coverage(tokens)) < _LEAST_COVERAGE:
        raise HarnessError(
            f"{codes} makes only {coverage:.0%} of the tokens of {checkpoint_file}, so it is cut short or another "
            "model's. Pass the checkpoint's own codes with --set codes=FILE."
        )
    hardware = Hardware.detect(settings.precision)
    model = Xlm(checkpoint, task.language, task.target, eps, hardware)
    # Each side is </s> x </s>, and the checkpoint's limit counts both.
    steps = settings.max_new_tokens or min(checkpoint.params.max_len, POSITIONS) - 2
    del checkpoint  # It may hold an optimiser's state, twice the size of the model.

    ids = {token: id for id, token in enumerate(tokens)}
    whole = [[ids.get(token, UNKNOWN) for token in bpe.split(source)] for source in sources]
    shown = [np.array([END, *each[: POSITIONS - 2], END]) for each in whole]
    search = Search(END, steps, settings.beam, settings.beam, settings.length_penalty)
    for row, hypotheses in generate(model, shown, [END] * len(shown), search, hardware):
        candidates = [joined(tokens[id] for id in each) for each in hypotheses]
        details = {
            "source_truncated": len(whole[row]) > POSITIONS - 2,
            "cut_off": any(len(best) == steps for best in hypotheses[:1]),
        }
        yield row, Prediction(candidates or [""], details)
