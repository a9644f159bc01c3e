"""Jobs on this machine. Each device has one process, which keeps its imports and compiled kernels between jobs."""

import os
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

from harness.core import HarnessError
from harness.support.parallel import serve
from harness.support.terminal import log, stderr
from harness.support.text import one_line
from harness.sweeps.jobs import Failures, Job, inherited


class _Worker:
    def __init__(self, takes: Sequence[bool], **environment: str) -> None:
        """It `takes` jobs with these values of `on_device`."""
        self.takes, self._environment = takes, environment
        self._pool: Any = None

    def submit(self, job: Job, alone: bool) -> Future[object]:
        self._pool = self._pool or ProcessPoolExecutor(
            1, env=self._environment, initializer=_start, initargs=[os.getpid(), alone]
        )
        return self._pool.submit(job.work, *job.private)

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = None


def _start(parent: int, alone: bool) -> None:
    serve(parent)
    stderr.is_interactive &= alone  # Several bars would overwrite each other.


def _workers(gpus: Sequence[str], count: int | None) -> list[_Worker]:
    count = count or len(gpus) or 1
    threads = {"OMP_NUM_THREADS": str(max(1, cpu_count() // count))} if count > 1 else {}
    if not gpus:
        return [_Worker([True, False], **threads) for _ in range(count)]
    on_gpus = [_Worker([True], CUDA_VISIBLE_DEVICES=gpus[number % len(gpus)], **threads) for number in range(count)]
    return [*on_gpus, _Worker([False], CUDA_VISIBLE_DEVICES="")]


def run_locally(jobs: Sequence[Job], gpus: Sequence[str], count: int | None = None) -> Failures:
    """`count` processes run models: by default one for each GPU. With GPUs, one more does all else."""
    workers, waiting = _workers(gpus, count), list(jobs)
    running: dict[Future[object], tuple[Job, _Worker]] = {}
    failures, succeeded = Failures(), set[str]()
    try:
        while waiting or running:
            for job in list(waiting):
                busy = [worker for _, worker in running.values()]
                free = next((each for each in workers if job.on_device in each.takes and each not in busy), None)
                if cause := inherited(job, failures):
                    failures[job.key] = cause
                    waiting.remove(job)
                elif free and job.after <= succeeded:
                    waiting.remove(job)
                    log(f"[{len(jobs) - len(waiting)}/{len(jobs)}] {job.name}")
                    running[free.submit(job, len(workers) == 1)] = job, free
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, worker = running.pop(future)
                if error := future.exception():
                    failures[job.key] = _cause(error)
                    log(f"Failed: {job.name}. {failures[job.key]}", "red")
                    worker.stop()  # A fault can leave a GPU unusable for the rest of a process's life.
                else:
                    succeeded.add(job.key)
    finally:
        for worker in workers:
            worker.stop()
    return failures


def _cause(error: BaseException) -> str:
    if isinstance(error, BrokenProcessPool):
        return "Its process was killed, perhaps for lack of memory."
    return str(error) if isinstance(error, HarnessError | OSError) else f"{type(error).__name__}: {one_line(error)}"
