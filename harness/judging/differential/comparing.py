"""Compares a split's translations with their sources."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from harness.core import ExecutionOptions, Split, Task
from harness.judging.differential.checker import Candidate, Checker, Finding
from harness.judging.differential.oracle import Oracle, Suite
from harness.languages.forms import as_plain


class SourceComparison:
    def __init__(self, task: Task, split: Split, options: ExecutionOptions) -> None:
        assert task.target
        self._language, self._target, self._options = task.language, task.target, options
        self._sources = {example.id: split.source_functions[example.id] for example in split.examples}

    @cached_property
    def suites(self) -> Mapping[str, Suite]:
        """Each source's inputs and results, by id."""
        found = Oracle(self._language, self._options).suites(list(self._sources.values()))
        return dict(zip(self._sources, found, strict=True))

    def check(self, translations: Iterable[tuple[str, str]]) -> list[Finding]:
        """Takes pairs of an id and a translation. Each id's suite must have inputs."""
        candidates = [
            Candidate(self.suites[id], as_plain(self._target, code), self._sources[id].entry_names)
            for id, code in translations
        ]
        return Checker(self._target, self._options).check(candidates)

    def findings(self, translations: Mapping[str, str]) -> dict[str, Finding]:
        """Returns, by id, a finding for each translation whose source has inputs."""
        covered = {id: code for id, code in translations.items() if not self.suites[id].uncovered}
        return dict(zip(covered, self.check(covered.items()), strict=True))
