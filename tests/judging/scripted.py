"""Runs candidates in a script of TransCoder's kind, without a task around them."""

from types import SimpleNamespace

from harness.judging.pool import WorkerPool
from harness.judging.tests.script import ScriptTests
from harness_tasks.benchmarks.transcoder.problem import RULES


def verdicts(pool, pairs, names=()):
    """Takes pairs of a script and a candidate."""
    pairs, source = list(pairs), SimpleNamespace(entry_names=[*names, "f_gold", "f_filled"])

    tests = [ScriptTests(script, RULES[pool.language], source, "") for script, _ in pairs]
    references = WorkerPool(pool.language, pool.options)
    references.map(lambda each: each.prepare(references), tests)
    return pool.map(lambda pair: pair[0].run(pair[1][1], pool), list(zip(tests, pairs, strict=True)))
