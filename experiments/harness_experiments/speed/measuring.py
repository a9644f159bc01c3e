"""The time and peak memory of one side of a comparison, in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import psutil


@dataclass
class Measurement:
    seconds: float
    result: Any = None
    """What the other side must give too."""
    details: dict[str, Any] = field(default_factory=dict)
    memory: int = 0
    """The most that the process and its children held together, in bytes."""
    gpu_memory: int = 0


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> Measurement:
    began = now()
    result = work(*arguments, **options)
    return Measurement(now() - began, result)


def now() -> float:
    if cuda := _started_cuda():
        cuda.synchronize()
    return time.perf_counter()


def fastest(measurements: Iterable[Measurement]) -> Measurement:
    return min(measurements, key=lambda each: each.seconds)


def isolated(
    side: Callable[..., Measurement], *arguments: Any, preload: str | None = None, **options: Any
) -> Measurement:
    """`side` prepares, times its work and returns a Measurement. `preload` is a module too slow to import for each."""
    context = multiprocessing.get_context("forkserver" if preload else "spawn")
    context.set_forkserver_preload([preload] if preload else [])
    with ProcessPoolExecutor(1, context) as process, _watched(process.submit(os.getpid).result()) as peak:
        measurement = process.submit(_with_gpu_memory, side, arguments, options).result()
    measurement.memory = peak.bytes
    return measurement


def command(*arguments: Any) -> Measurement:
    """A whole `harness` command. Its result is what it prints."""
    line = [sys.executable, "-m", "harness", *map(str, arguments)]
    began = time.perf_counter()
    with (
        subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process,
        _watched(process.pid) as peak,
    ):
        output, log = process.communicate()
        seconds = time.perf_counter() - began
    if process.returncode:
        raise RuntimeError(f"harness {arguments[0]} exited with {process.returncode}: {log}")
    return Measurement(seconds, output, memory=peak.bytes)


def _with_gpu_memory(side: Any, arguments: Any, options: Any) -> Measurement:
    measurement = side(*arguments, **options)
    if cuda := _started_cuda():
        measurement.gpu_memory = cuda.max_memory_reserved()
    return measurement


def _started_cuda() -> Any:
    cuda = sys.modules.get("torch.cuda")
    return cuda if cuda and cuda.is_initialized() else None


@contextmanager
def _watched(pid: int) -> Iterator[Any]:
    """The kernel's own peak leaves out children, so they are sampled: ever less often, to take little from the work."""
    peak, stop, began = SimpleNamespace(bytes=0), threading.Event(), time.monotonic()

    def watch() -> None:
        while not stop.wait(min(0.2, 0.02 + (time.monotonic() - began) / 20)):
            sample()

    def sample() -> None:
        with suppress(psutil.Error):
            root = psutil.Process(pid)
            peak.bytes = max(peak.bytes, sum(map(_resident, [root, *root.children(recursive=True)])))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield peak
        sample()
    finally:
        stop.set()
        thread.join()


def _resident(process: Any) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0
