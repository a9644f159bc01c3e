"""N-gram counting, for the BLEU family."""

from collections.abc import Hashable, Sequence


def ngrams(tokens: Sequence[str], n: int) -> list[tuple[str, ...]]:
    return list(zip(*[tokens[start:] for start in range(n)], strict=False))


def overlap(guess: Sequence[Hashable], gold: Sequence[Hashable]) -> int:
    """The size of the multiset intersection."""
    unused = dict.fromkeys(guess, 0)
    for item in gold:
        if item in unused:
            unused[item] += 1
    matches = 0
    for item in guess:
        if unused[item]:
            unused[item] -= 1
            matches += 1
    return matches


def ngram_matches(guess: Sequence[str], gold: Sequence[str]) -> list[int]:
    """Counts the matching n-grams of orders 1 to 4."""
    return [overlap(ngrams(guess, n), ngrams(gold, n)) for n in range(1, 5)]


def brevity_penalty_exponent(guess_length: float, gold_length: float) -> float:
    return min(0, 1 - gold_length / guess_length)
