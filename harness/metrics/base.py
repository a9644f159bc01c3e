"""What a metric is: statistics for each example, a way to add them up, and a signature."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from harness.core import Example, Split, Statistics

if TYPE_CHECKING:
    from harness.metrics.submission import Submission

EXTERNAL = "evaluate:"
"""Starts the name of a metric from the `evaluate` library."""


def summed(statistics: Sequence[Statistics]) -> Statistics:
    return list(map(math.fsum, zip(*statistics, strict=True)))


class Scope(NamedTuple):
    """The examples that a metric applies to."""

    examples: Sequence[Example]
    official: bool
    """Whether they are all those of the official split that it applies to."""
    tests: Sequence[str] = ()
    """What else than their references they are judged by."""


class Metric(Protocol):
    name: str
    description: str
    signature: str
    """Equal for two scores only if they were computed the same way."""
    executes: bool
    """Whether it runs candidates."""

    def signature_on(self, split: Split) -> str:
        """Returns the signature of a score on these examples."""
        return self.signature

    def scope(self, submission: "Submission") -> Scope:
        return Scope(submission.split.examples, submission.split.official)

    def details(self, submission: "Submission") -> Mapping[str, Mapping[str, Any]]:
        """Returns more fields for the examples' rows, by id."""
        return {}

    def measure(self, submission: "Submission") -> Sequence[Statistics]:
        """Returns an entry for each example that it applies to. A missing prediction has no candidates."""

    def score(self, totals: Statistics, examples: int) -> float:
        """Returns 0 to 100, given the sum of some examples' statistics. By default, the mean of the only one."""
        return 100 * totals[0] / examples

    def aggregate(self, statistics: Sequence[Statistics]) -> float:
        return self.score(summed(statistics), len(statistics))

    def parts(self, statistics: Sequence[Statistics]) -> dict[str, float]:
        """Returns the scores that this one is made of."""
        return {}
