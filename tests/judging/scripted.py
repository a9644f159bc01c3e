"""Runs candidates in a script of TransCoder's kind, without a task around them."""

from types import SimpleNamespace

from harness.judging.tests.script import ScriptTests
from harness_tasks.benchmarks.transcoder.problem import RULES


def verdicts(pool, pairs, names=()):
    """Takes pairs of a script and a candidate."""
    source = SimpleNamespace(entry_names=[*names, "f_gold", "f_filled"])

    def run(pair):
        return ScriptTests(pair[0], RULES[pool.language], source, "").run(pair[1], pool)

    return pool.map(run, list(pairs), "Running")
