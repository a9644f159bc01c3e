"""The bootstrap. Any two systems that are scored on the same examples get the same resamples, so theirs are paired."""

from collections.abc import Callable, Sequence
from zlib import crc32

import numpy as np

from harness.core import Statistics

RESAMPLES = 1000
SIGNIFICANCE = 0.05


def resampled(statistics: Sequence[Statistics], score: Callable[[Statistics, int], float]) -> np.ndarray:
    """The score of each resample of the examples. `score` takes their summed statistics and their number."""
    values, count = np.array(statistics, np.float64), len(statistics)
    random = np.random.PCG64(0)  # Unlike a Generator's methods, its raw stream is the same in every version.
    draws = ((random.random_raw(count) >> 32) * count >> 32 for _ in range(RESAMPLES))
    totals = (np.bincount(rows.view(np.int64), minlength=count) @ values for rows in draws)
    return np.array([score(each.tolist(), count) for each in totals], np.float32)


def over_seeds(resamples: Sequence[np.ndarray]) -> np.ndarray:
    """Resamples of the mean over seeds, in which the seeds are drawn anew too (Sellam et al., 2022)."""
    if len(resamples) == 1:
        return resamples[0]
    # One system's seeds have nothing to do with another's, so each row has draws of its own, whatever their order.
    ordered = np.stack(sorted(resamples, key=lambda each: each.tobytes()))
    draws = np.random.PCG64(crc32(ordered.tobytes())).random_raw(ordered.shape) % len(ordered)
    return np.take_along_axis(ordered, draws.astype(np.int64), 0).mean(0)


def interval(resamples: np.ndarray) -> tuple[float, float]:
    """The 95% percentile interval."""
    ordered, tail = np.sort(resamples), round(len(resamples) * SIGNIFICANCE / 2)
    return float(ordered[tail]), float(ordered[-1 - tail])


def paired_p_value(difference: float, resampled_differences: np.ndarray, examples: int) -> float:
    """Two-sided: how often a resample's difference is as far from the observed one as that is from 0.

    On a few examples the bootstrap is too sure, so it is at least the chance that all of them agree by luck.
    """
    extreme = np.count_nonzero(np.abs(resampled_differences - difference) >= abs(difference) - 1e-4)  # For float32.
    return max((int(extreme) + 1) / (len(resampled_differences) + 1), 2 * 0.5**examples)
