"""Compares a split's translations with their sources."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import Self

from harness.core import ExecutionOptions, Task
from harness.judging.differential.checker import Candidate, Checker, Finding
from harness.judging.differential.oracle import Oracle
from harness.judging.differential.source import SourceFunction
from harness.judging.differential.suite import Suite
from harness.languages.forms import as_plain


class SourceComparison:
    """A source is run when it is first needed. A `with` block keeps the workers warm."""

    def __init__(
        self, task: Task, sources: Mapping[str, SourceFunction], options: ExecutionOptions, strict: bool = False
    ) -> None:
        assert task.target
        self._target, self._sources, self._strict = task.target, sources, strict
        self._oracle, self.checker = Oracle(task.language, options), Checker(task.target, options)
        self._suites: dict[str, Suite] = {}
        self._warm = ExitStack()

    def suites(self, ids: Iterable[str]) -> dict[str, Suite]:
        """Returns each source's inputs and results, by id."""
        ids = list(dict.fromkeys(ids))
        if new := [id for id in ids if id not in self._suites]:
            self._suites |= zip(new, self._oracle.suites([self._sources[id] for id in new], self._strict), strict=True)
        return {id: self._suites[id] for id in ids}

    def check(self, translations: Sequence[tuple[str, str]]) -> list[Finding]:
        """Takes pairs of an id and a translation. Each id's suite must have inputs."""
        suites, distinct = self.suites(id for id, _ in translations), list(dict.fromkeys(translations))
        candidates = [Candidate(self._sources[id], suites[id], as_plain(self._target, code)) for id, code in distinct]
        findings = dict(zip(distinct, self.checker.check(candidates, self._strict), strict=True))
        return [findings[each] for each in translations]

    def findings(self, translations: Mapping[str, str]) -> dict[str, Finding]:
        """Returns, by id, a finding for each translation whose source has inputs."""
        covered = [id for id, suite in self.suites(translations).items() if not suite.uncovered]
        return dict(zip(covered, self.check([(id, translations[id]) for id in covered]), strict=True))

    def __enter__(self) -> Self:
        self._warm.enter_context(self._oracle.pool)
        self._warm.enter_context(self.checker.pool)
        return self

    def __exit__(self, *_: object) -> None:
        self._warm.close()
