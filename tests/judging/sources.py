"""Source functions for the oracle, without a benchmark's files."""

from harness.core import Example, Task
from harness_tasks.benchmarks.transcoder.problem import Problem


def source(language, code, **scripts):
    return Problem(Task("", language, "", (), language), Example("", code, ""), scripts)
