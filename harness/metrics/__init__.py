"""The metrics, by name."""

from harness.core import Metric
from harness.metrics.smoothed_bleu import SmoothedBleu

METRICS: dict[str, Metric] = {metric.name: metric for metric in [SmoothedBleu()]}
