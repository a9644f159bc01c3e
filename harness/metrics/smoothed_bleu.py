"""CodeXGLUE's smoothed BLEU-4: the mean of sentence scores, with add-one smoothing from bigrams up."""

import math
import re
import sys
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import reduce
from operator import or_

from harness.core import Statistics
from harness.metrics.base import Metric
from harness.metrics.ngrams import brevity_penalty_exponent, ngrams, overlap
from harness.metrics.submission import Submission
from harness.support.text import canonical

_tokens = re.compile(r"[^\W_]+|\S").findall
_TINY = sys.float_info.min


def sentence_score(prediction: str, *references: str) -> float:
    """Returns a score from 0 to 1. As in the official evaluator, an empty prediction scores exp(-reference length).

    Also as there, an n-gram counts as often as in the reference that has it most, and the shortest sets the length.
    """
    guess, *golds = (_tokens(canonical(text).lower()) for text in (prediction, *references))
    gold = min(golds, key=len)
    matches = overlap(guess, _merged(golds))
    log_precision = math.log(matches + _TINY) - math.log(len(guess) + _TINY)
    for n in (2, 3, 4):
        # An n-gram can only match where two shorter ones do.
        matches = overlap(ngrams(guess, n), _merged([ngrams(each, n) for each in golds])) if matches > 1 else 0
        log_precision += math.log((matches + 1) / (max(len(guess) - n + 1, 0) + 1))
    log_brevity = brevity_penalty_exponent(len(guess) + 1, len(gold) + 1)
    return math.exp(log_brevity + log_precision / 4)


def _merged(lists: Sequence[Sequence[Hashable]]) -> Sequence[Hashable]:
    return lists[0] if len(lists) == 1 else list(reduce(or_, map(Counter, lists)).elements())


class SmoothedBleu(Metric):
    name = "smoothed_bleu"
    description = "CodeXGLUE's mean of smoothed sentence BLEU-4"
    signature = "smoothed_bleu|v:1|tok:codexglue|case:lower|order:4|mean:sentence"
    executes = False

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        return [
            [sentence_score(candidates[0], *submission.split.references_of(example)) if candidates else 0.0]
            for example, candidates in zip(submission.split.examples, submission.predictions, strict=True)
        ]
