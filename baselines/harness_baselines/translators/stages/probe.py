"""Function embeddings, for the paper's probe of how well a model's languages are aligned."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from harness.support.parallel import batched
from harness.support.terminal import progress
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.packing import Packed
from harness_baselines.translators.stages.translating import Translations

_BATCH = 64


@torch.no_grad()
def embed(backbone: Path, folder: Path, functions: Mapping[str, Sequence[str]]) -> dict[str, np.ndarray]:
    """Returns [functions, hidden] for each language: the mean of the model's last states over the source."""
    translations = Translations.load(backbone, folder, Hardware.detect())
    embeddings = {}
    for language, texts in functions.items():
        means: list[torch.Tensor] = []
        with progress(f"Embedding {language} functions", len(texts)) as update:
            for batch in batched(translations.texts(texts, language), _BATCH):
                packed = Packed.of(list(map(translations.as_source, batch)))
                states = translations.model.read(packed.to(translations.hardware.device)).float()
                means += [own.mean(0) for own in packed.split(states)]
                update(len(means))
        embeddings[language] = torch.stack(means).cpu().numpy()
    return embeddings
