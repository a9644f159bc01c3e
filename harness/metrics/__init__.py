"""The metrics, by name."""

from collections.abc import Sequence

from harness.core import Candidates, HarnessError
from harness.metrics.base import EXTERNAL, Metric
from harness.metrics.bleu import Bleu, ExactMatch
from harness.metrics.codebleu import CodeBleu
from harness.metrics.equivalence import Equivalence, EquivalenceAtK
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


def sampling_metric(name: str) -> Metric | None:
    """Returns the metric of a name such as pass@3 or equivalence@3."""
    base, _, count = name.partition("@")
    if (
        not count.isdecimal()
        or not 0 < int(count) <= 10**6
        or base not in ("pass", "equivalence", "equivalence_strict")
    ):
        return None
    return PassAtK(int(count)) if base == "pass" else EquivalenceAtK(int(count), base.endswith("strict"))


def with_several(metrics: Sequence[Metric], predictions: Sequence[Candidates], sampled: bool) -> list[Metric]:
    """Adds CA@n for n ranked candidates, or for samples, each execution score at the usual values of k."""
    counts, names = [len(candidates) for candidates in predictions if candidates], [each.name for each in metrics]
    for name in filter(sampling_metric, names):
        if not sampled or int(name.partition("@")[2]) > min(counts, default=0):
            raise HarnessError(f"{name} needs that many samples of each example: pass --sampled, or --set samples=N.")
    if not counts:
        return list(metrics)
    if sampled:
        bases = [name.replace("ca", "pass") for name in names if name in ("ca", "equivalence", "equivalence_strict")]
        more = [f"{base}@{k}" for base in bases for k in sorted({1, 5, 10, 100, min(counts)}) if k <= min(counts)]
        return [*metrics, *filter(None, (sampling_metric(name) for name in more if name not in names))]
    return (
        [*metrics, ComputationalAccuracy(candidates=max(counts))]
        if "ca" in names and max(counts) > 1
        else list(metrics)
    )
