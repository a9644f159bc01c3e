"""The probe of Ahmad et al. (2023): does a model place a function near its translation?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from harness.support.terminal import plain

PICTURED = 8
_MARKERS = {"java": "o", "python": "^"}


@dataclass(frozen=True)
class Probe:
    name: str
    java: np.ndarray
    python: np.ndarray
    """[functions, hidden], in the same order as `java`."""

    @property
    def error(self) -> float:
        """The percentage of Python functions whose nearest Java function, by cosine, is not their translation."""
        similarity = _unit(self.python) @ _unit(self.java).T
        return 100 * float(np.mean(similarity.argmax(1) != np.arange(len(similarity))))


def picture(probes: Sequence[Probe]) -> Figure:
    """Plots the same few functions under each model, on their first two principal components. A line joins a pair."""
    figure = Figure(figsize=(3.4 * len(probes), 3.8), layout="constrained")
    for axes, probe in zip(figure.subplots(1, len(probes), squeeze=False)[0], probes, strict=True):
        rows = np.random.default_rng(0).permutation(len(probe.java))[:PICTURED]
        vectors = _unit(np.concatenate([probe.java[rows], probe.python[rows]]))
        centred = vectors - vectors.mean(0)
        points = (centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T).reshape(2, -1, 2)
        colors = [f"C{number}" for number in range(len(rows))]
        axes.plot(points[:, :, 0], points[:, :, 1], color="0.8", linewidth=0.8, zorder=0)
        for own, (language, marker) in zip(points, _MARKERS.items(), strict=True):
            axes.scatter(own[:, 0], own[:, 1], s=70, c=colors, marker=marker, label=language.title())
        axes.set_title(
            f"{plain(probe.name)}\nretrieval error {probe.error:.1f}%", fontsize=10, parse_math=False, wrap=True
        )
        axes.set(xticks=[], yticks=[])
    legend = figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    for handle in legend.legend_handles:
        handle.set(color="0.4")  # type: ignore[union-attr]
    return figure


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
