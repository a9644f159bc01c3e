"""Corpus BLEU and exact match on tokenized code, as Ahmad et al. (2023) report them."""

import math
from collections.abc import Sequence
from statistics import fmean

from harness.core import Statistics
from harness.metrics.base import Metric
from harness.metrics.ngrams import brevity_penalty_exponent, ngram_matches
from harness.metrics.submission import Submission


def bleu_statistics(guess: Sequence[str], gold: Sequence[str]) -> Statistics:
    """The two lengths, then each order's matches and count."""
    row = [len(guess), len(gold)]
    for shorter, matches in enumerate(ngram_matches(guess, gold)):
        row += [matches, max(0, len(guess) - shorter)]
    return row


class Bleu(Metric):
    name = "bleu"
    description = "Corpus BLEU-4 on tokenized code"
    signature = "bleu|v:1|tok:transcoder|case:mixed|order:4|smooth:add-one|mean:corpus"
    executes = False

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        return [bleu_statistics(guess, gold) for guess, gold in submission.token_pairs]

    def score(self, totals: Statistics, examples: int) -> float:
        guess_length, gold_length, *orders = totals
        if not guess_length:
            return 0
        precisions = [(matches + 1) / (count + 1) for matches, count in zip(orders[::2], orders[1::2], strict=True)]
        return 100 * math.exp(brevity_penalty_exponent(guess_length, gold_length) + fmean(map(math.log, precisions)))


class ExactMatch(Metric):
    name = "exact_match"
    description = "The same tokens as the reference"
    signature = "exact_match|v:1|tok:transcoder|case:mixed"
    executes = False

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        return [[int(guess == gold)] for guess, gold in submission.token_pairs]
