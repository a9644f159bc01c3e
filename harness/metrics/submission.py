"""What metrics are given: predictions beside their examples, and the work on them that several metrics share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from harness.core import Candidates, Example, ExecutionOptions, Split, Statistics, Task, canonical
from harness.metrics.ngrams import ngram_matches

if TYPE_CHECKING:
    from harness.equivalence.checker import Finding
    from harness.equivalence.oracle import Suite
    from harness.execution.judge import Judge, Verdict


def summed(statistics: Sequence[Statistics]) -> Statistics:
    return list(map(math.fsum, zip(*statistics, strict=True)))


def _likeness(guess: Sequence[str], gold: Sequence[str]) -> tuple[bool, float]:
    return guess == gold, sum(ngram_matches(guess, gold)) / (len(guess) + len(gold) + 1)


class Scope(NamedTuple):
    """The examples that a metric applies to."""

    examples: Sequence[Example]
    official: bool
    """Whether they are all those of the official split that it applies to."""
    tests: Sequence[str] = ()
    """What else than their references they are judged by."""


class Metric(Protocol):
    name: str
    description: str
    signature: str
    """Equal for two scores only if they were computed the same way."""
    executes: bool
    """Whether it runs candidates."""

    def scope(self, submission: "Submission") -> Scope:
        return Scope(submission.split.examples, submission.split.official)

    def details(self, submission: "Submission") -> Mapping[str, Mapping[str, Any]]:
        """More fields for the examples' rows, by id."""
        return {}

    def measure(self, submission: "Submission") -> Sequence[Statistics]:
        """One entry for each example that it applies to. No candidates means a missing prediction, which is wrong."""

    def score(self, totals: Statistics, examples: int) -> float:
        """From 0 to 100, given the sum of some examples' statistics. By default, the mean of the only one."""
        return 100 * totals[0] / examples

    def aggregate(self, statistics: Sequence[Statistics]) -> float:
        return self.score(summed(statistics), len(statistics))

    def parts(self, statistics: Sequence[Statistics]) -> dict[str, float]:
        """The scores that this one is made of."""
        return {}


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
        """The best candidate and its nearest reference. As in Ahmad et al., neither keeps Java's leading `public`."""
        from harness.languages import as_tokens

        def tokens(code: str) -> list[str]:
            found = as_tokens(self.target, canonical(code))
            return found[1:] if self.target == "java" and found[:1] == ["public"] else found

        def pair(candidates: Candidates, example: Example) -> tuple[list[str], list[str]]:
            guess, golds = tokens("".join(candidates[:1])), list(map(tokens, self.split.references_of(example)))
            return guess, max(golds, key=partial(_likeness, guess)) if golds[1:] else golds[0]

        return list(map(pair, self.code, self.split.examples))

    @cached_property
    def judge(self) -> "Judge":
        from harness.execution.judge import Judge

        return Judge(self.target, self.execution)

    @cached_property
    def verdicts(self) -> dict[str, list["Verdict"]]:
        """For each example with a script, those of all its samples, or of its ranked ones up to the first success."""
        from harness.execution.judge import Job, Verdict
        from harness.languages import as_plain, as_tokens

        jobs: dict[tuple[str, ...], Job] = {}
        attempts: dict[str, list[tuple[tuple[str, ...], bool]]] = {}
        for example, candidates in zip(self.split.examples, self.code, strict=True):
            if script := self.split.scripts.get(example.id):
                reference = as_tokens(self.target, example.reference)
                names = self.entry_names(example)
                attempts[example.id] = []
                for ranked in [[code] for code in candidates] if self.sampled else [candidates]:
                    is_copy = [as_tokens(self.target, code) == reference for code in ranked]
                    to_run = [as_plain(self.target, code) for code in ranked[: [*is_copy, True].index(True)]]
                    jobs[key := (example.id, *to_run)] = Job(script, to_run, names)
                    attempts[example.id].append((key, any(is_copy)))
        judged = dict(zip(jobs, self.judge.judge(list(jobs.values())), strict=True))
        copy = Verdict("success", identical=True, diagnostic="A copy of the reference; not run.")
        missing = Verdict("error", "Missing", "compilation", "no prediction", "There is no prediction.")

        def completed(own: list[Verdict], has_copy: bool) -> list[Verdict]:
            return [*own, copy] if has_copy and not any(each.outcome == "success" for each in own) else own

        return {
            id: [verdict for key, has_copy in own for verdict in completed(judged[key], has_copy)] or [missing]
            for id, own in attempts.items()
        }

    @cached_property
    def suites(self) -> dict[str, "Suite"]:
        from harness.equivalence.oracle import Oracle

        examples, evidence = self.split.examples, self.split.evidence
        suites = Oracle(self.task.language, self.execution).suites(examples, [evidence[each.id] for each in examples])
        return {example.id: suite for example, suite in zip(examples, suites, strict=True)}

    @cached_property
    def findings(self) -> dict[str, "Finding"]:
        """For each example that has inputs, how its best candidate compares with its source."""
        from harness.equivalence.checker import Checker, Trial
        from harness.languages import as_plain

        trials = {
            example.id: Trial(suite, as_plain(self.target, "".join(candidates[:1])), self.entry_names(example))
            for example, candidates in zip(self.split.examples, self.code, strict=True)
            if not (suite := self.suites[example.id]).uncovered
        }
        return dict(zip(trials, Checker(self.target, self.execution).check(list(trials.values())), strict=True))

    def entry_names(self, example: Example) -> list[str]:
        """What a candidate's entry function is likely called."""
        from harness.languages import LANGUAGES, as_plain

        sides = (self.task.language, example.source), (self.target, example.reference)
        return [name for side, code in sides for name in LANGUAGES[side].function_names(as_plain(side, code))]
