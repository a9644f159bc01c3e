"""The metrics, by name."""

from collections.abc import Sequence

from harness.core import Candidates
from harness.metrics.base import EXTERNAL, Metric
from harness.metrics.bleu import Bleu, ExactMatch
from harness.metrics.codebleu import CodeBleu
from harness.metrics.equivalence import Equivalence
from harness.metrics.execution import ComputationalAccuracy, PassAtK
from harness.metrics.smoothed_bleu import SmoothedBleu

_ALL: list[Metric] = [
    SmoothedBleu(),
    ComputationalAccuracy(),
    ComputationalAccuracy(retry=False),
    Equivalence(),
    Equivalence(strict=True),
    Bleu(),
    ExactMatch(),
    CodeBleu(),
]
METRICS = {metric.name: metric for metric in _ALL}


def metric_named(name: str) -> Metric | None:
    """What aggregates a stored score's statistics; None for one of `evaluate`'s, which has none."""
    base, _, count = name.partition("@")
    if base == "ca" and count:
        return ComputationalAccuracy(candidates=int(count))
    return None if name.startswith(EXTERNAL) else METRICS.get(name, METRICS["smoothed_bleu"])  # Any other is a mean.


def with_several(metrics: Sequence[Metric], predictions: Sequence[Candidates], sampled: bool) -> list[Metric]:
    """Where `ca` is asked for, adds CA@n for n ranked candidates, or pass@k for samples."""
    counts = [len(candidates) for candidates in predictions if candidates]
    if METRICS["ca"] not in metrics or not counts:
        return list(metrics)
    if sampled:
        return [*metrics, *(PassAtK(k) for k in sorted({1, 5, 10, 100, min(counts)}) if k <= min(counts))]
    return [*metrics, ComputationalAccuracy(candidates=max(counts))] if max(counts) > 1 else list(metrics)
