"""One worker, and the threads that take turns at it."""

import threading
from collections.abc import Callable

from harness.sandbox.process import ProcessResult
from harness.sandbox.worker import Worker


class Lane:
    """Each thread has a slot for its program. They are built together, once every thread is waiting for its own."""

    def __init__(self, start_worker: Callable[[], Worker]) -> None:
        self._start_worker = start_worker
        self._worker: Worker | None = None
        self._turn = threading.Condition()
        self._requests: dict[int, str] = {}
        self._failures: dict[int, ProcessResult | None] = {}
        self.threads = 0

    def build(self, slot: int, program: str) -> ProcessResult | None:
        """Returns the compiler's result if it failed."""
        with self._turn:
            self._requests[slot] = program
            self._turn.wait_for(lambda: slot not in self._requests or len(self._requests) >= self.threads)
            if slot in self._requests:
                self._turn.notify_all()
                self._worker = self._worker or self._start_worker()
                self._failures |= dict.fromkeys(self._requests) | self._worker.build(self._requests)
                self._requests = {}
            return self._failures.pop(slot)

    def run(self, slot: int, stdin: bytes, seconds: float) -> ProcessResult:
        with self._turn:
            assert self._worker
            return self._worker.run(slot, stdin, seconds)

    def leave(self) -> None:
        """Says that a thread has no more work."""
        with self._turn:
            self.threads -= 1
            self._turn.notify_all()
