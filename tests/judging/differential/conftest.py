import pytest

from harness.core import ExecutionOptions
from harness.judging.differential.checker import Candidate, Checker
from harness.judging.differential.oracle import Oracle
from tests.judging.sources import source


@pytest.fixture(scope="session")
def options(tmp_path_factory):
    return ExecutionOptions(tmp_path_factory.mktemp("cache"), workers=1)


@pytest.fixture
def suites(options):
    def suites(language, *sources):
        return Oracle(language, options).suites([source(language, code) for code in sources])

    return suites


@pytest.fixture
def categories(options):
    """Each candidate's category, or None if it is equivalent."""

    def categories(language, *trials):
        return [finding.category for finding in Checker(language, options).check([Candidate(*each) for each in trials])]

    return categories
