"""Runs candidates on their examples' tests."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Self

from harness.core import ExecutionOptions, Tests
from harness.judging.pool import WorkerPool
from harness.judging.verdict import Verdict


class TestRunner:
    """Whatever holds the answers runs in other workers than the candidates. A `with` block keeps them all warm."""

    __test__ = False

    def __init__(self, language: str, tests: Mapping[str, Tests], options: ExecutionOptions) -> None:
        self._tests = tests
        self._references, self.pool = WorkerPool(language, options), WorkerPool(language, options)
        self._prepared: set[str] = set()
        self._warm = ExitStack()

    def prepare(self, ids: Sequence[str]) -> None:
        if new := [id for id in dict.fromkeys(ids) if id not in self._prepared]:
            self._references.map(lambda id: self._tests[id].prepare(self._references), new, "Running the references")
            self._prepared.update(new)

    def verdicts(self, attempts: Sequence[tuple[str, Sequence[str]]]) -> list[list[Verdict]]:
        """Takes pairs of an id and ranked candidates. Returns each one's verdicts, up to the first that passes."""

        def judged(attempt: tuple[str, ...]) -> list[Verdict]:
            verdicts = list[Verdict]()
            for code in attempt[1:]:
                verdicts.append(self._tests[attempt[0]].judge(code, self.pool))
                if verdicts[-1].outcome == "success":
                    break
            return verdicts

        self.prepare([id for id, candidates in attempts if candidates])
        keys = [(id, *candidates) for id, candidates in attempts]
        distinct = list(dict.fromkeys(keys))
        results = dict(zip(distinct, self.pool.map(judged, distinct, f"Running {self.pool.language}"), strict=True))
        return [results[key] for key in keys]

    def __enter__(self) -> Self:
        self._warm.enter_context(self._references)
        self._warm.enter_context(self.pool)
        return self

    def __exit__(self, *_: object) -> None:
        self._warm.close()
