"""Source equivalence: the share of functions whose translation behaves like the source on every input."""

from collections.abc import Mapping, Sequence
from typing import Any

from harness.core import Statistics
from harness.metrics.base import Metric, Scope
from harness.metrics.submission import Submission


class Equivalence(Metric):
    name = "equivalence"
    description = "Behaves like the source function, on the scripts' inputs and generated ones"
    signature = "equivalence|v:1|oracle:source"
    executes = True

    def scope(self, submission: Submission) -> Scope:
        split = submission.split
        suites = submission.comparison.suites if split.source_functions else {}
        covered = [example for example in split.examples if suites and not suites[example.id].uncovered]
        return Scope(covered, split.official, [split.stored(example).source for example in covered])

    def details(self, submission: Submission) -> Mapping[str, Mapping[str, Any]]:
        left_out = {id: {"uncovered": suite.uncovered} for id, suite in submission.comparison.suites.items()}
        return left_out | {id: {"equivalence": vars(finding)} for id, finding in submission.findings.items()}

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        return [[int(finding.passed)] for finding in submission.findings.values()]
