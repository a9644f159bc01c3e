"""A benchmark's own faults, and how well its two execution scores find a slip."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import fmean

from harness.core import ExecutionOptions, HarnessError, Split, Task
from harness.judging.differential.checker import Finding
from harness.judging.differential.comparing import SourceComparison
from harness.judging.differential.mutants import mutants
from harness.judging.tests.runner import TestRunner
from harness.judging.verdict import BROKEN_TEST, Verdict


@dataclass(frozen=True)
class Audit:
    task: str
    split: str
    functions: int
    scripted: int
    """How many have tests, of any kind."""
    covered: int
    covered_and_scripted: int
    uncovered: dict[str, int]
    """How many functions `equivalence` leaves out, by reason."""
    branch_coverage: float | None
    """The mean share of a covered source's branches that its inputs reach."""
    failing_own_reference: list[str]
    """Scripts that the `f_gold` inside them fails."""
    failing_released_reference: list[str]
    reasons: dict[str, str]
    """Why each of those fails."""
    passed_by_a_constant: list[str]
    disagreeing_references: dict[str, Finding]
    """Released references that do not behave like their source."""
    mutants: int
    """How many were made of the references that pass both tests."""
    caught_by_ca: int
    caught_by_equivalence: int
    caught_only_by_equivalence: int
    harmless: int
    """How many of those that pass both provably behave like the original."""
    uncaught: list[dict[str, str]]
    """The `id` and the `change` of each other mutant that passes both."""


def audit(task: Task, split: Split, options: ExecutionOptions, mutants_each: int) -> Audit:
    if not (task.target and (split.tests or split.source_functions)):
        raise HarnessError(f"{task.name} has no test scripts to audit. Give a translation task from `harness list`.")
    runner, comparison = (
        TestRunner(task.target, split.tests, options),
        SourceComparison(task, split.source_functions, options),
    )
    references = {example.id: example.reference for example in split.examples if example.reference}
    tested = [example.id for example in split.tested()]

    def verdicts(candidates: Sequence[tuple[str, str]]) -> list[Verdict]:
        return runner.pool.map(
            lambda each: split.tests[each[0]].run(each[1], runner.pool), candidates, "Running the tests"
        )

    suites = comparison.suites(example.id for example in split.examples if example.id in split.source_functions)
    covered = {id: suite for id, suite in suites.items() if not suite.uncovered}
    findings = comparison.findings({id: code for id, code in references.items() if id in covered})
    runner.prepare(tested)
    own = [(id, references[id]) for id in tested if id in references]
    failures = {id: each for (id, _), each in zip(own, verdicts(own), strict=True) if each.outcome != "success"}
    constants = runner.pool.map(
        lambda id: split.tests[id].is_passed_by_a_constant(runner.pool), tested, "Trying constants"
    )
    sound = [id for id, finding in findings.items() if finding.passed and id in split.tests and id not in failures]
    slips = [(id, mutant) for id in sound for mutant in mutants(task.target, references[id], mutants_each)]
    changed = [(id, mutant.code) for id, mutant in slips]
    survived = [
        (a.outcome == "success", b.passed) for a, b in zip(verdicts(changed), comparison.check(changed), strict=True)
    ]
    uncaught = [slip for slip, both in zip(slips, survived, strict=True) if all(both)]
    shares = [suite.coverage for suite in covered.values() if suite.coverage is not None]
    return Audit(
        task=task.name,
        split=split.name,
        functions=len(split.examples),
        scripted=len(tested),
        covered=len(covered),
        covered_and_scripted=len(covered.keys() & set(tested)),
        uncovered=dict(Counter(suite.uncovered for suite in suites.values() if suite.uncovered).most_common()),
        branch_coverage=fmean(shares) if shares else None,
        failing_own_reference=[id for id, each in failures.items() if each.category == BROKEN_TEST],
        failing_released_reference=list(failures),
        reasons={id: each.diagnostic for id, each in failures.items()},
        passed_by_a_constant=list(compress(tested, constants)),
        disagreeing_references={id: finding for id, finding in findings.items() if not finding.passed},
        mutants=len(slips),
        caught_by_ca=sum(not ca for ca, _ in survived),
        caught_by_equivalence=sum(not equivalent for _, equivalent in survived),
        caught_only_by_equivalence=survived.count((True, False)),
        harmless=sum(mutant.harmless for _, mutant in uncaught),
        uncaught=[{"id": id, "change": mutant.change} for id, mutant in uncaught if not mutant.harmless],
    )
