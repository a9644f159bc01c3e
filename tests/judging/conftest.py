import pytest

from harness.core import ExecutionOptions
from harness.judging.pool import WorkerPool
from harness.predictions.replies.code import code_in
from harness.sandbox.limits import Limits
from harness.sandbox.toolchain import ToolchainError
from harness_tasks.benchmarks.sample import problems
from tests.judging import scripted


@pytest.fixture
def judge(tmp_path, new_cache):
    """Gives each reply's verdict on a sample problem. One worker runs them in order."""

    def judge(language, *replies, problem="DIGIT_SUM", script=None, names=(), sandboxed=True, **limits):
        cache = new_cache(tmp_path / "cache")
        try:
            pool = WorkerPool(language, ExecutionOptions(cache, 1, sandboxed), Limits(**{"seconds": 1.5, **limits}))
        except ToolchainError as error:
            pytest.skip(str(error))
        script = script or problems.scripts(language)[problem]
        return scripted.verdicts(pool, [(script, code_in(reply, language)) for reply in replies], names)

    return judge
