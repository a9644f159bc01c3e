import pytest

from harness.core import ExecutionOptions
from harness.judging.differential.checker import Candidate, Checker
from harness.judging.differential.oracle import Oracle
from tests.judging.sources import source


@pytest.fixture(scope="session")
def options(new_cache):
    return ExecutionOptions(new_cache(), workers=1)


@pytest.fixture
def suites(options):
    def suites(language, *sources, strict=False):
        return Oracle(language, options).suites([source(language, code) for code in sources], strict)

    return suites


@pytest.fixture
def findings(options):
    """Takes two languages, and pairs of a source and a candidate."""

    def findings(language, target, *pairs, strict=False):
        sources = {code: source(language, code) for code, _ in pairs}
        suites = dict(zip(sources, Oracle(language, options).suites(list(sources.values()), strict), strict=True))
        assert not any(suite.uncovered for suite in suites.values())
        return Checker(target, options).check([Candidate(sources[a], suites[a], b) for a, b in pairs], strict)

    return findings


@pytest.fixture
def categories(findings):
    """Each candidate's category, or None if it is equivalent."""
    return lambda *given, **more: [finding.category for finding in findings(*given, **more)]
