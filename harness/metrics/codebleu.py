"""CodeBLEU (Ren et al., 2020) on tokenized code: the mean of four corpus-level parts."""

import math
from collections.abc import Sequence
from functools import partial
from statistics import fmean

from harness.core import Statistics
from harness.metrics.base import Metric, summed
from harness.metrics.ngrams import brevity_penalty_exponent
from harness.metrics.submission import Submission
from harness.support.parallel import batched, in_parallel


class CodeBleu(Metric):
    name = "codebleu"
    description = "The mean of n-gram, keyword, syntax and data-flow match"
    signature = "codebleu|v:1|tok:transcoder|package:0.7.0|tree-sitter:0.22.3"
    executes = False

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        batches = batched(submission.token_pairs, 16)
        counted = in_parallel(partial(_count, submission.target), batches, to_repay_a_process=12)
        return [row for rows in counted for row in rows]

    def score(self, totals: Statistics, examples: int) -> float:
        return fmean(self._parts(totals, examples).values())

    def parts(self, statistics: Sequence[Statistics]) -> dict[str, float]:
        return self._parts(summed(statistics), len(statistics))

    def _parts(self, totals: Statistics, examples: int) -> dict[str, float]:
        guess_length, gold_length, *totals = totals
        *orders, syntax, flow = zip(totals[::2], totals[1::2], strict=True)
        parts = {
            "ngram": _geometric_mean(orders[:4], guess_length, gold_length),
            # The original takes every reference's length to be 2 here, and published scores depend on it.
            "weighted_ngram": _geometric_mean(orders[4:], guess_length, 2 * examples),
            "syntax": 100 * syntax[0] / syntax[1],
        }
        return parts | ({"data_flow": 100 * flow[0] / flow[1]} if flow[1] else {})


def _count(language: str, pairs: Sequence[tuple[list[str], list[str]]]) -> list[Statistics]:
    from harness.metrics.code_structure import counts

    return [counts(language, *pair) for pair in pairs]


def _geometric_mean(orders: Sequence[tuple[float, float]], guess_length: float, gold_length: float) -> float:
    if not orders[0][0]:
        return 0
    log_mean = fmean(math.log((matches or 0.1) / count) for matches, count in orders)
    return 100 * math.exp(brevity_penalty_exponent(guess_length, gold_length) + log_mean)
