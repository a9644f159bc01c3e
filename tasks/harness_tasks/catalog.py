"""The benchmarks, and their tasks by name."""

from harness.core import Benchmark, Task
from harness.support.plugins import installed
from harness.support.text import one_of
from harness_tasks.benchmarks.codexglue import CodeXGlue
from harness_tasks.benchmarks.files import find_own_task
from harness_tasks.benchmarks.transcoder import TransCoder

BENCHMARKS: list[Benchmark] = [CodeXGlue(), TransCoder()]
TASKS = {task.name: task for benchmark in BENCHMARKS for task in benchmark.tasks()}


def find_task(name: str) -> tuple[Task, Benchmark]:
    """Returns a built-in task, a plug-in's, or that of a file or folder of rows, with the benchmark that loads it."""
    if name not in TASKS and (own := find_own_task(name, TASKS)):
        return own.task, own
    task = TASKS[name if name in TASKS else one_of(name, [*TASKS, *installed("task")], "task")]
    return task, next(benchmark for benchmark in BENCHMARKS if task in benchmark.tasks())
