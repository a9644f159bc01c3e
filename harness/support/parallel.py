"""CPU-bound work on all cores."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_WATCH_SECONDS = 0.5


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def serve(parent: int) -> None:
    """Starts a pool's process: it leaves Ctrl-C to its parent, and ends if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os.kill(os.getpid(), signal.SIGKILL)

    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=watch, daemon=True).start()


def in_parallel(function: Callable[[T], R], batches: Iterable[T], to_repay_a_process: int = 2) -> Iterator[R]:
    """`map`, in order, reading only a few batches ahead. Too little work to repay processes is done in this one."""
    from loky import ProcessPoolExecutor, cpu_count  # Unlike multiprocessing, it does not rerun a user's script.

    rest = iter(batches)
    first = list(islice(rest, to_repay_a_process * cpu_count()))
    processes = len(first) // to_repay_a_process
    if processes < 2:
        yield from map(function, chain(first, rest))
        return
    with ProcessPoolExecutor(processes, initializer=serve, initargs=[os.getpid()]) as pool:
        pending: deque[Any] = deque()
        for batch in chain(first, rest):
            pending.append(pool.submit(function, batch))
            if len(pending) > 4 * processes:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
