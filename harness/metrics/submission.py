"""What metrics are given: predictions beside their examples, and the work on them that several metrics share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from harness.core import Candidates, Example, ExecutionOptions, Split, Task
from harness.judging.verdict import Verdict
from harness.languages import LANGUAGES
from harness.metrics.ngrams import ngram_matches
from harness.support.text import canonical

if TYPE_CHECKING:
    from harness.judging.differential.checker import Finding
    from harness.judging.differential.comparing import SourceComparison
    from harness.judging.pool import WorkerPool


def _likeness(guess: Sequence[str], gold: Sequence[str]) -> tuple[bool, float]:
    return guess == gold, sum(ngram_matches(guess, gold)) / (len(guess) + len(gold) + 1)


@dataclass
class Submission:
    """Parsers and toolchains are imported on first use, so that summaries are scored without them."""

    task: Task
    split: Split
    predictions: Sequence[Candidates]
    execution: ExecutionOptions
    sampled: bool = False

    @property
    def target(self) -> str:
        assert self.task.target
        return self.task.target

    @cached_property
    def code(self) -> list[Candidates]:
        from harness.predictions.replies.code import code_in

        return [[code_in(reply, self.target) for reply in candidates] for candidates in self.predictions]

    @cached_property
    def token_pairs(self) -> list[tuple[list[str], list[str]]]:
        """The tokens of each best candidate and of its nearest reference."""
        from harness.languages.forms import as_tokens

        ignored = LANGUAGES[self.target].ignored_modifier if self.target in LANGUAGES else None

        def tokens(code: str) -> list[str]:
            found = as_tokens(self.target, canonical(code))
            return found[1:] if found[:1] == [ignored] else found

        def pair(candidates: Candidates, example: Example) -> tuple[list[str], list[str]]:
            guess, golds = tokens("".join(candidates[:1])), list(map(tokens, self.split.references_of(example)))
            return guess, max(golds, key=partial(_likeness, guess)) if golds[1:] else golds[0]

        return list(map(pair, self.code, self.split.examples))

    @cached_property
    def pool(self) -> "WorkerPool":
        from harness.judging.pool import WorkerPool

        return WorkerPool(self.target, self.execution)

    @cached_property
    def verdicts(self) -> dict[str, list[Verdict]]:
        """The verdicts by id: of all of an example's samples, or of its ranked candidates up to the first success."""
        tests, pool = self.split.tests, self.pool
        attempts = {
            example.id: [(example.id, code) for code in own] if self.sampled else [(example.id, *own)]
            for example, own in zip(self.split.examples, self.code, strict=True)
            if example.id in tests
        }
        distinct = list(dict.fromkeys(attempt for own in attempts.values() for attempt in own))
        results = pool.map(lambda each: tests[each[0]].judge(each[1:], pool), distinct, f"Running {self.target}")
        judged = dict(zip(distinct, results, strict=True))
        missing = Verdict("error", "Missing", "compilation", "no prediction", "There is no prediction.")
        return {id: [each for attempt in own for each in judged[attempt]] or [missing] for id, own in attempts.items()}

    @cached_property
    def comparison(self) -> "SourceComparison":
        from harness.judging.differential.comparing import SourceComparison

        return SourceComparison(self.task, self.split, self.execution)

    @cached_property
    def findings(self) -> dict[str, "Finding"]:
        """How each best candidate compares with its source, by id, for the examples that have inputs."""
        pairs = zip(self.split.examples, self.code, strict=True)
        return self.comparison.findings({example.id: "".join(candidates[:1]) for example, candidates in pairs})
