"""The weights that a trained fusion gives its adapters."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from harness.support.parallel import batched
from harness.support.terminal import progress
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.packing import Packed
from harness_baselines.summarizers.stages.storage import load_summarizer

_BATCH = 32


@torch.no_grad()
def collect(backbone: Path, folder: Path, sources: Sequence[str], snippet: str, precision: str) -> dict[str, Any]:
    """Returns the adapters' shares by layer over the sources, and by token of the snippet over the layers."""
    hardware, vocabulary = Hardware.detect(precision), Vocabulary(backbone)
    model, architecture = load_summarizer(backbone, folder)
    model.requires_grad_(False).compute_in(hardware.dtype)
    model.to(hardware.device)
    *wrapped, own = (
        vocabulary.as_code(ids, architecture.source_length) for ids in vocabulary.encode([*sources, snippet])
    )
    code = slice(len(vocabulary.before_code), -len(vocabulary.after_code))

    def weights(sequences: Sequence[np.ndarray]) -> torch.Tensor:
        return model.fusion_weights(Packed.of(sequences).to(hardware.device))  # [layers, tokens, adapters]

    sums = []
    with progress("Collecting attention", len(wrapped)) as update:
        for batch in batched(wrapped, _BATCH):
            sums.append(weights(batch).sum(1))
            update(min(len(sums) * _BATCH, len(wrapped)))
    return {
        "adapters": model.adapted.adapters,
        "examples": len(wrapped),
        "shares": (torch.stack(sums).sum(0) / sum(map(len, wrapped))).tolist(),
        "pieces": [vocabulary.decode([id]).strip() for id in own[code].tolist()],
        "heatmap": weights([own]).mean(0)[code].tolist(),
    }
