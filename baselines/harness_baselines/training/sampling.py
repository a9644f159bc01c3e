"""Which rows each step sees. They depend only on the step's number and the seed."""

from functools import lru_cache

import numpy as np


def shuffled_rows(size: int, first: int, count: int, seed: int) -> list[int]:
    """A stretch of an endless stream of shuffled epochs."""
    return [int(_shuffled(size, seed, place // size)[place % size]) for place in range(first, first + count)]


def sample_rows(size: int, count: int) -> list[int]:
    """The same ones for every system and seed."""
    return shuffled_rows(size, 0, min(size, count), 0)


@lru_cache(maxsize=16)
def _shuffled(size: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(size)
