"""Source functions for the oracle, without a benchmark's files."""

from harness_tasks.benchmarks.transcoder.problem import Problem


def source(language, code, **scripts):
    return Problem(language, code, scripts=scripts)
