"""The benchmarks, and their tasks by name."""

from pathlib import Path

from harness.core import Benchmark, HarnessError, Task
from harness.support.plugins import installed
from harness.support.text import one_of
from harness_tasks.benchmarks.avatar_tc import AvatarTC
from harness_tasks.benchmarks.codexglue import CodeXGlue
from harness_tasks.benchmarks.files import find_own_task
from harness_tasks.benchmarks.humaneval_x import HumanEvalX
from harness_tasks.benchmarks.poly_humaneval import PolyHumanEval
from harness_tasks.benchmarks.transcoder import TransCoder

BENCHMARKS: list[Benchmark] = [CodeXGlue(), TransCoder(), PolyHumanEval(), HumanEvalX(), AvatarTC()]
TASKS = {task.name: task for benchmark in BENCHMARKS for task in benchmark.tasks()}


def tasks_named(name: str) -> list[str]:
    """Returns all the tasks of the benchmark with this name, or else the name alone."""
    benchmark = next((each for each in BENCHMARKS if each.name == name), None)
    return [task.name for task in benchmark.tasks()] if benchmark else [name]


def find_task(name: str) -> tuple[Task, Benchmark]:
    """Returns a built-in task, a plug-in's, or that of a file or folder of rows, with the benchmark that loads it."""
    prefix = name.partition(":")[0]
    if (
        name not in TASKS
        and (named := [each for each in TASKS if each.startswith(f"{prefix}:")])
        and not Path(name).exists()
    ):
        languages = ", ".join(dict.fromkeys(TASKS[each].language for each in named))
        raise HarnessError(f"{prefix}'s tasks are {prefix}:SOURCE-to-TARGET, with two of: {languages}.")
    if name not in TASKS and (own := find_own_task(name, TASKS)):
        return own.task, own
    plain = [each for each in TASKS if ":" not in each]
    task = TASKS[name if name in TASKS else one_of(name, [*plain, *installed("task")], "task")]
    return task, next(benchmark for benchmark in BENCHMARKS if task in benchmark.tasks())
