"""Test code in the target language, which fails by throwing or by its exit status."""

import re
import secrets
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from harness.core import Tests
from harness.judging.verdict import Verdict, unfinished
from harness.languages import LANGUAGES
from harness.languages.forms import as_plain

if TYPE_CHECKING:
    from harness.judging.pool import WorkerPool

_FAILED_CHECK = re.compile(r"AssertionError|[aA]ssertion.*failed|test failed")


@dataclass(frozen=True)
class CodeTests(Tests):
    """It shares a process with the candidate. Only its last line proves that it passed, so exiting early does not."""

    test: str
    signature: str = "code"

    @property
    def content(self) -> str:
        return self.test

    def completed(self, code: str) -> str:
        """Returns the candidate with whatever else the benchmark's problem defines."""
        return code

    def run(self, code: str, pool: "WorkerPool") -> Verdict:
        from harness.judging.caching import cached

        code = self.completed(as_plain(pool.language, code))
        return Verdict(**cached(pool, "verdicts", [self.test, code], lambda: asdict(self._verdict(code, pool))))

    def _verdict(self, code: str, pool: "WorkerPool") -> Verdict:
        ending, test = secrets.token_hex(12), as_plain(pool.language, self.test)
        execution = pool.build(LANGUAGES[pool.language].programs.with_test(code, test, ending)).run()
        result = execution.result
        if execution.compiled and ending in result.stdout and not result.status and not result.exceeded:
            return Verdict("success", diagnostic="The test passed.", share=1)
        verdict = unfinished(pool.language, execution)
        if verdict.phase == "runtime" and _FAILED_CHECK.search(verdict.diagnostic):
            return Verdict("failure", "WrongOutput", diagnostic=verdict.diagnostic)
        return replace(verdict, diagnostic=verdict.diagnostic.replace(ending, ""))
