"""What metrics are given: predictions beside their examples, and the work on them that several metrics share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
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
    from harness.judging.differential.suite import Suite
    from harness.judging.tests.runner import TestRunner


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
    _comparisons: dict[bool, "SourceComparison"] = field(default_factory=dict)
    _findings: dict[bool, dict[str, list["Finding"]]] = field(default_factory=dict)

    @property
    def target(self) -> str:
        assert self.task.target
        return self.task.target

    @cached_property
    def code(self) -> list[Candidates]:
        from harness.predictions.replies.answers import answer_in

        declarations = (self.split.declarations.get(example.id) for example in self.split.examples)
        pairs = zip(self.predictions, declarations, strict=True)
        return [[answer_in(reply, self.task, declaration) for reply in own] for own, declaration in pairs]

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
    def runner(self) -> "TestRunner":
        from harness.judging.tests.runner import TestRunner

        return TestRunner(self.target, self.split.tests, self.execution)

    @cached_property
    def verdicts(self) -> dict[str, list[Verdict]]:
        """The verdicts by id: of all of an example's samples, or of its ranked candidates up to the first success."""
        pairs = zip(self.split.examples, self.code, strict=True)
        tested = {example.id: own for example, own in pairs if example.id in self.split.tests}
        attempts = [(id, [code]) for id, own in tested.items() for code in own] if self.sampled else [*tested.items()]
        verdicts: dict[str, list[Verdict]] = {id: [] for id in tested}
        for (id, _), own in zip(attempts, self.runner.verdicts(attempts), strict=True):
            verdicts[id] += own
        missing = Verdict("error", "Missing", "compilation", "no prediction", "There is no prediction.")
        return {id: own or [missing] for id, own in verdicts.items()}

    def comparison(self, strict: bool) -> "SourceComparison":
        from harness.judging.differential.comparing import SourceComparison

        if strict not in self._comparisons:
            self._comparisons[strict] = SourceComparison(self.task, self.split.source_functions, self.execution, strict)
        return self._comparisons[strict]

    def suites(self, strict: bool) -> dict[str, "Suite"]:
        """Returns the suites of these examples' sources, by id. No other source is run."""
        ids = [example.id for example in self.split.examples if example.id in self.split.source_functions]
        return self.comparison(strict).suites(ids) if ids else {}

    def findings(self, strict: bool) -> dict[str, list["Finding"]]:
        """Returns how the best candidate, or each sample, compares with its source, if that source has inputs."""
        if strict not in self._findings:
            covered = {id for id, suite in self.suites(strict).items() if not suite.uncovered}
            pairs = zip(self.split.examples, self.code, strict=True)
            own = {each.id: (code if self.sampled else code[:1]) or [""] for each, code in pairs if each.id in covered}
            found = iter(self.comparison(strict).check([(id, code) for id in own for code in own[id]]))
            self._findings[strict] = {id: [next(found) for _ in own[id]] for id in own}
        return self._findings[strict]
