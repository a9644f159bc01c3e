"""A sandboxed worker for each core, which builds and runs one language's programs."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import psutil
from loky import cpu_count

from harness.core import ExecutionOptions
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

    worker: Worker
    failure: ProcessResult | None

    def run(self, stdin: bytes = b"", reference: str | None = None) -> Execution:
        """`reference` is a program whose time may raise this one's limit."""
        return Execution(False, self.failure) if self.failure else Execution(True, self.worker.run(stdin, reference))


class WorkerPool:
    def __init__(self, language: str, options: ExecutionOptions, limits: Limits | None = None) -> None:
        if options.sandboxed and (obstacle := confinement.obstacle()):
            raise ToolchainError(
                f"Generated code cannot be sandboxed here: {obstacle}. --no-sandbox runs it with your own rights."
            )
        self.language, self.options, self.limits = language, options, limits or Limits()
        self.toolchain = LANGUAGES[language].toolchain(self.limits, options.sandboxed)
        self._workers: dict[int, Worker] = {}
        self._lock = threading.Lock()
        self._prepared = self._closing = False

    def map(self, function: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
        """Calls the function in one thread for each worker. Only such a function may call `build`."""
        results = []
        with self._threads() as threads, progress(title, len(items)) as update:
            for result in threads.map(function, items):
                results.append(result)
                update(len(results))
        return results

    def build(self, program: str) -> BuiltProgram:
        worker = self._worker()
        return BuiltProgram(worker, worker.build(program))

    @property
    def stalls(self) -> int:
        """How many of this thread's programs have met the limit on wall time."""
        worker = self._workers.get(threading.get_ident())
        return worker.stalls if worker else 0

    def prove(self) -> None:
        """Raises ToolchainError unless a correct program runs."""
        with self._threads() as threads:
            threads.submit(self._worker).result()

    @contextmanager
    def _threads(self) -> Iterator[ThreadPoolExecutor]:
        """Opens a thread for each worker. A worker starts when its thread first has something to run."""
        workers = self.options.workers or max(1, min(cpu_count(), psutil.virtual_memory().total >> 31))
        threads = ThreadPoolExecutor(workers)
        self._closing = False
        try:
            yield threads
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            with self._lock:
                self._closing = True
            while self._workers:
                self._workers.popitem()[1].close()
            threads.shutdown()

    def _worker(self) -> Worker:
        with self._lock:
            if self._closing:
                raise ToolchainError("The run was stopped.")
            if worker := self._workers.get(threading.get_ident()):
                return worker
            if not self._prepared:
                self.toolchain.prepare(self.options.cache_dir)
                self._prepared = True
            worker = self._workers[threading.get_ident()] = Worker(self.toolchain, self.limits)
        _, result = BuiltProgram(worker, worker.build(self.toolchain.proof)).run()
        if result.stdout.strip() != "proved":
            fault = f"it passed the limit on {result.exceeded}" if result.exceeded else one_line(result.stderr)[-400:]
            raise ToolchainError(f"{self.toolchain.version} cannot run a correct program: {fault}")
        return worker
