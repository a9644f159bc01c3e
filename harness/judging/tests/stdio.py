"""Whole programs, each case a standard input and the output that it must give."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from harness.core import Tests
from harness.judging.printed import same_output, with_marks_apart
from harness.judging.verdict import Verdict, failure, unfinished
from harness.languages import LANGUAGES
from harness.languages.forms import as_plain

if TYPE_CHECKING:
    from harness.judging.pool import WorkerPool

TOLERANCE = 1e-6
_SECONDS = 10


@dataclass(frozen=True)
class ProgramTests(Tests):
    """The program gets the inputs, and never the outputs. One that prints nothing never passes."""

    cases: Sequence[Sequence[str]]
    """Each is an input, and then every output that is right."""
    tolerance: float = TOLERANCE
    splits_at_marks: bool = False
    """Whether a punctuation mark is a word of its own, with or without spaces around it."""
    signature: str = "stdio"

    @property
    def content(self) -> str:
        return json.dumps([self.cases, self.tolerance, self.splits_at_marks])

    def run(self, code: str, pool: "WorkerPool") -> Verdict:
        from harness.judging.caching import cached

        code = as_plain(pool.language, code)
        return Verdict(**cached(pool, "verdicts", [self.content, code], lambda: asdict(self._verdict(code, pool))))

    def _verdict(self, code: str, pool: "WorkerPool") -> Verdict:
        program, total = pool.build(LANGUAGES[pool.language].programs.whole(code)), len(self.cases)
        wrong: list[tuple[list[str], str, str]] = []
        has_printed = False
        for done, (given, *right) in enumerate(self.cases):
            execution = program.run(given.encode(errors="replace"), _SECONDS)
            if not execution.compiled or execution.result.status or execution.result.exceeded:
                return replace(unfinished(pool.language, execution), share=(done - len(wrong)) / total)
            has_printed = has_printed or bool(execution.result.stdout.strip())
            if not self._is_right(execution.result.stdout, right):
                wrong.append(([given], right[0], execution.result.stdout))
        if wrong:
            return failure(total - len(wrong), total, *wrong[0])
        if not has_printed:
            return Verdict("failure", "WrongOutput", diagnostic="It printed nothing.")
        return Verdict("success", diagnostic=f"{total} of {total} inputs passed.", share=1)

    def is_passed_by_a_constant(self, pool: "WorkerPool") -> bool:
        first = self.cases[0][1]
        return bool(first.strip()) and all(self._is_right(first, right) for _, *right in self.cases)

    def _is_right(self, output: str, right: Sequence[str]) -> bool:
        words = with_marks_apart if self.splits_at_marks else str
        return any(same_output(words(expected), words(output), self.tolerance) for expected in right)
