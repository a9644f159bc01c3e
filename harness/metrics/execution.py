"""Computational accuracy (Lachaux et al., 2020): the share of functions that pass their benchmark's tests."""

from collections.abc import Mapping, Sequence
from math import comb
from typing import Any

from harness.core import Split, Statistics
from harness.metrics.base import Metric, Scope
from harness.metrics.submission import Submission


class _Tested(Metric):
    executes = True

    def signature_on(self, split: Split) -> str:
        return self.signature.format("+".join(sorted({tests.signature for tests in split.tests.values()})))

    def scope(self, submission: Submission) -> Scope:
        split, whole = submission.split, submission.split.whole or submission.split
        examples = split.tested()
        official = whole.official and len(examples) == len(whole.tested())
        return Scope(examples, official, [split.tests[example.id].content for example in examples])

    def details(self, submission: Submission) -> Mapping[str, Mapping[str, Any]]:
        return {id: vars(best) for id, (best, *_) in submission.verdicts.items()}


class ComputationalAccuracy(_Tested):
    def __init__(self, retry: bool = True, candidates: int = 1) -> None:
        self.retry, self.candidates = retry, candidates
        self.name = "ca" + ("" if retry else "_without_retry") + (f"@{candidates}" if candidates > 1 else "")
        self.description = f"Passes the benchmark's tests, {'with' if retry else 'without'} Java's type retry"
        self.signature = f"ca|v:2|tests:{{}}|candidates:{candidates}|retry:{'yes' if retry else 'no'}"

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        rows = []
        for verdicts in submission.verdicts.values():
            counted = (each for each in verdicts[: self.candidates] if self.retry or not each.retried)
            rows.append([int(any(each.outcome == "success" for each in counted))])
        return rows


class PassAtK(_Tested):
    description = "The chance that any of k samples passes the benchmark's tests"

    def __init__(self, k: int) -> None:
        self.k = k
        self.name = f"pass@{k}"
        self.signature = f"pass|v:2|tests:{{}}|k:{k}|retry:yes"

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        return [[pass_at(self.k, [each.outcome == "success" for each in own])] for own in submission.verdicts.values()]


def pass_at(k: int, passes: Sequence[bool]) -> float:
    """The unbiased estimate of Chen et al. (2021), from all of an example's samples."""
    return 1 - comb(passes.count(False), k) / comb(len(passes), k) if len(passes) >= k else 0
