from functools import partial

import pytest

from harness.core import ExecutionOptions
from harness.execution.judge import Job, Judge
from harness.execution.limits import Limits
from harness.execution.toolchain import ToolchainError
from harness.languages import as_plain
from harness.predictions.replies.code import code_in
from harness_tasks import sample_problems


@pytest.fixture(scope="session")
def toolchains(tmp_path_factory):
    """Precompiled headers and classes, built once."""
    return tmp_path_factory.mktemp("toolchains")


@pytest.fixture
def judge(tmp_path, toolchains):
    """Gives each reply's verdict on a sample problem. One worker runs them in order."""

    def judge(language, *replies, problem="DIGIT_SUM", script=None, names=(), sandboxed=True, **limits):
        cache = tmp_path / "cache"
        if not cache.exists():
            cache.mkdir()
            (cache / "toolchains").symlink_to(toolchains)
        try:
            judge = Judge(language, ExecutionOptions(cache, 1, sandboxed), Limits(**{"seconds": 1.5, **limits}))
        except ToolchainError as error:
            pytest.skip(str(error))
        job = partial(Job, script or sample_problems.scripts(language)[problem], names=names)
        jobs = [job([as_plain(language, code_in(reply, language))]) for reply in replies]
        return [verdict for (verdict,) in judge.judge(jobs)]

    return judge
