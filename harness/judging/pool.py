"""A sandboxed worker for each core, which builds and runs one language's programs."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import NamedTuple, Self, TypeVar

import psutil
from loky import cpu_count

from harness.core import ExecutionOptions
from harness.judging.lane import Lane
from harness.languages import LANGUAGES
from harness.sandbox import confinement
from harness.sandbox.limits import Limits
from harness.sandbox.process import ProcessResult
from harness.sandbox.toolchain import ToolchainError
from harness.sandbox.worker import Worker
from harness.support.terminal import progress
from harness.support.text import one_line

T = TypeVar("T")
R = TypeVar("R")


class Execution(NamedTuple):
    compiled: bool
    result: ProcessResult
    """The program's or, if it did not compile, the compiler's."""


class BuiltProgram(NamedTuple):
    """It can be run until its thread builds another."""

    pool: "WorkerPool"
    failure: ProcessResult | None

    def run(self, stdin: bytes = b"", seconds: float | None = None) -> Execution:
        if self.failure:
            return Execution(False, self.failure)
        thread = self.pool.thread
        result = thread.lane.run(thread.slot, stdin, seconds or self.pool.limits.seconds)
        thread.stalls += result.exceeded == "wall time"
        return Execution(True, result)


class _Thread(threading.local):
    lane: Lane
    slot: int
    stalls = 0
    """How many of its programs have met the limit on wall time."""


class WorkerPool:
    """Workers start when there is something to run. They end with each `map`, or with the pool's `with` block.

    A process can find in its memory what its worker handled earlier. So references and sources have their own pool.
    """

    def __init__(self, language: str, options: ExecutionOptions, limits: Limits | None = None) -> None:
        if options.sandboxed and (obstacle := confinement.obstacle()):
            raise ToolchainError(
                f"Generated code cannot be sandboxed here: {obstacle}. --no-sandbox runs it with your own rights."
            )
        self.language, self.options, self.limits = language, options, limits or Limits()
        self.toolchain = LANGUAGES[language].toolchain(self.limits, options.sandboxed)
        self.thread = _Thread()
        self._size = options.workers or max(1, min(cpu_count(), psutil.virtual_memory().total >> 31))
        self._lanes: list[Lane] = []
        self._workers: list[Worker] = []
        self._lock = threading.Lock()
        self._prepared = self._stopped = self._kept_warm = False

    def map(self, function: Callable[[T], R], items: Sequence[T], title: str = "") -> list[R]:
        """Calls the function on each item, in several threads. Only such a function may call `build`."""
        waiting, results = enumerate(items), dict[int, R]()

        def work(lane: Lane, slot: int) -> None:
            self.thread.lane, self.thread.slot = lane, slot
            try:
                for place, item in waiting:
                    if not self._stopped:
                        results[place] = function(item)
            finally:
                lane.leave()

        self._stopped = False
        self._lanes = self._lanes or [Lane(self._start_worker) for _ in range(self._size)]
        places = [divmod(n, self._size) for n in range(min(len(items), self._size * self.toolchain.batch_size))]
        for _, lane in places:
            self._lanes[lane].threads += 1
        with ThreadPoolExecutor(max(len(places), 1)) as threads, progress(title, len(items)) as update:
            try:
                running = {threads.submit(work, self._lanes[lane], slot) for slot, lane in places}
                while running:
                    ended, running = wait(running, 0.2, FIRST_EXCEPTION)
                    for each in ended:
                        each.result()
                    update(len(results))
            finally:
                if len(results) < len(items) or not self._kept_warm:
                    self.close()
        return [results[place] for place in range(len(items))]

    def build(self, program: str) -> BuiltProgram:
        return BuiltProgram(self, self.thread.lane.build(self.thread.slot, program))

    def prove(self) -> None:
        """Raises ToolchainError unless a correct program runs."""
        self.map(self.build, [self.toolchain.proof])

    def close(self) -> None:
        with self._lock:
            self._stopped, self._lanes = True, []
            while self._workers:
                self._workers.pop().close()

    def __enter__(self) -> Self:
        self._kept_warm = True
        return self

    def __exit__(self, *_: object) -> None:
        self._kept_warm = False
        self.close()

    def _start_worker(self) -> Worker:
        with self._lock:
            if self._stopped:
                raise ToolchainError("The run was stopped.")
            if not self._prepared:
                self.toolchain.prepare(self.options.cache_dir)
                self._prepared = True
            self._workers.append(worker := Worker(self.toolchain))
        result = worker.build({0: self.toolchain.proof}).get(0) or worker.run(0, b"", self.limits.compile_seconds)
        if result.stdout.strip() != "proved":
            fault = f"it passed the limit on {result.exceeded}" if result.exceeded else one_line(result.stderr)[-400:]
            raise ToolchainError(f"{self.toolchain.version} cannot run a correct program: {fault}")
        return worker
