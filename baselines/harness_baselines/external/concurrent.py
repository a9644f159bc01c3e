"""Calls that wait on something outside, a few at once, where one failure loses none of the others."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

from harness.core import HarnessError

T = TypeVar("T")
R = TypeVar("R")

_FAILURES_IN_A_ROW = 8


class Failed(Exception):
    """A call that may succeed another time. Unless `hopeless`, the others are still tried."""

    def __init__(self, cause: str, hopeless: bool = False) -> None:
        super().__init__(cause)
        self.hopeless = hopeless


def concurrently(call: Callable[[T], R], items: Iterable[T], concurrency: int) -> Iterator[tuple[T, R]]:
    """Yields results as they finish. Failures are raised at the end, or sooner if many follow each other."""
    rest, failures, in_a_row = iter(items), list[Failed](), 0
    running: dict[Future[R], T] = {}
    pool = ThreadPoolExecutor(concurrency)
    try:
        while running := running | {pool.submit(call, item): item for item in islice(rest, concurrency - len(running))}:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                item = running.pop(future)
                try:
                    result, in_a_row = future.result(), 0
                except Failed as failure:
                    failures.append(failure)
                    in_a_row += 1
                    if failure.hopeless or in_a_row >= _FAILURES_IN_A_ROW:
                        rest = iter(())
                else:
                    yield item, result
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failures:
        raise HarnessError(
            f"{len(failures):,} failed, so nothing is scored yet. The first: {str(failures[0]).rstrip('.')}. "
            "The same command repeats only what is not finished."
        )
