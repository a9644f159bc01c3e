"""Source equivalence: the share of functions whose translation behaves like the source on every input."""

from collections.abc import Mapping, Sequence
from typing import Any

from harness.core import Statistics
from harness.metrics.base import Metric, Scope
from harness.metrics.execution import pass_at
from harness.metrics.submission import Submission


class Equivalence(Metric):
    executes = True

    def __init__(self, strict: bool = False) -> None:
        self.strict = strict
        self.name = "equivalence_strict" if strict else "equivalence"
        self.signature = "equivalence_strict|v:1|oracle:source" if strict else "equivalence|v:2|oracle:source"
        inputs = "on the whole range of its types" if strict else "on given inputs and generated ones"
        self.description = f"Behaves like the source function, {inputs}"

    def scope(self, submission: Submission) -> Scope:
        split, suites = submission.split, submission.suites(self.strict)
        covered = [example for example in split.examples if example.id in suites and not suites[example.id].uncovered]
        return Scope(
            covered,
            split.official or bool(split.has_all_that_are_scored and split.whole and split.whole.official),
            [split.stored(example).source for example in covered],
        )

    def details(self, submission: Submission) -> Mapping[str, Mapping[str, Any]]:
        left_out = {
            id: {"uncovered": suite.uncovered}
            for id, suite in submission.suites(self.strict).items()
            if suite.uncovered
        }
        found = {id: {self.name: vars(best)} for id, (best, *_) in submission.findings(self.strict).items()}
        return left_out | found

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        return [[int(best.passed)] for best, *_ in submission.findings(self.strict).values()]


class EquivalenceAtK(Equivalence):
    """The chance that any of k samples behaves like the source."""

    def __init__(self, k: int, strict: bool = False) -> None:
        super().__init__(strict)
        self.k = k
        self.name, self.signature = f"{self.name}@{k}", f"{self.signature}|k:{k}"

    def details(self, submission: Submission) -> Mapping[str, Mapping[str, Any]]:
        return {}

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        return [[pass_at(self.k, [each.passed for each in own])] for own in submission.findings(self.strict).values()]
