"""A benchmark's own faults, and how well its two execution scores find a slip."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from harness.core import ExecutionOptions, HarnessError, Split, Task
from harness.judging.caching import cached
from harness.judging.differential.checker import Finding
from harness.judging.differential.comparing import SourceComparison
from harness.judging.differential.mutants import mutants
from harness.judging.pool import WorkerPool
from harness.judging.tests.script import ScriptTests, halves, inputs_of
from harness.languages import LANGUAGES
from harness.languages.calls import calls_in


@dataclass(frozen=True)
class Audit:
    task: str
    split: str
    functions: int
    scripted: int
    covered: int
    covered_and_scripted: int
    uncovered: dict[str, int]
    """How many functions `equivalence` leaves out, by reason."""
    failing_own_reference: list[str]
    """Scripts that the `f_gold` inside them fails."""
    failing_released_reference: list[str]
    passed_by_a_constant: list[str]
    disagreeing_references: dict[str, Finding]
    """Released references that do not behave like their source."""
    mutants: int
    """How many were made of the references that pass both tests."""
    caught_by_ca: int
    caught_by_equivalence: int
    caught_only_by_equivalence: int


def audit(task: Task, split: Split, options: ExecutionOptions, mutants_each: int) -> Audit:
    scripts = {each.id: found for each in split.examples if isinstance(found := split.tests.get(each.id), ScriptTests)}
    if not (task.target and split.tests):
        raise HarnessError(f"{task.name} has no test scripts to audit. Give a translation task from `harness list`.")
    pool, comparison = WorkerPool(task.target, options), SourceComparison(task, split, options)
    references = {example.id: example.reference for example in split.examples}

    def passing(candidates: Sequence[tuple[str, str]]) -> list[bool]:
        verdicts = pool.map(lambda each: scripts[each[0]].run(each[1], pool), candidates, f"Running {task.target}")
        return [verdict.outcome == "success" for verdict in verdicts]

    def examined(tests: ScriptTests) -> dict[str, Any]:
        def compute() -> dict[str, Any]:
            return {"passes": tests.reference_passes(pool), "constant": _constant_function(tests, pool)}

        return cached(pool, "audits", [tests.rules_digest, tests.content], compute)

    findings = comparison.findings(references)
    title = "Running the scripts' own references"
    own = dict(zip(scripts, pool.map(examined, list(scripts.values()), title), strict=True))
    constants = [(id, each["constant"]) for id, each in own.items() if each["constant"]]
    released = dict(zip(scripts, passing([(id, references[id]) for id in scripts]), strict=True))
    sound = [id for id, finding in findings.items() if finding.passed and released.get(id)]
    slips = [(id, code) for id in sound for code in mutants(task.target, references[id], mutants_each)]
    survived = list(zip(passing(slips), (finding.passed for finding in comparison.check(slips)), strict=True))
    reasons = Counter(suite.uncovered for suite in comparison.suites.values() if suite.uncovered)
    return Audit(
        task=task.name,
        split=split.name,
        functions=len(split.examples),
        scripted=len(scripts),
        covered=len(findings),
        covered_and_scripted=len(findings.keys() & scripts.keys()),
        uncovered=dict(reasons.most_common()),
        failing_own_reference=[id for id, each in own.items() if not each["passes"]],
        failing_released_reference=[id for id, passed in released.items() if not passed],
        passed_by_a_constant=[id for (id, _), passed in zip(constants, passing(constants), strict=True) if passed],
        disagreeing_references={id: finding for id, finding in findings.items() if not finding.passed},
        mutants=len(slips),
        caught_by_ca=sum(not ca for ca, _ in survived),
        caught_by_equivalence=sum(not equivalent for _, equivalent in survived),
        caught_only_by_equivalence=survived.count((True, False)),
    )


def _constant_function(tests: ScriptTests, pool: WorkerPool) -> str | None:
    """Returns a function that always gives what the script's reference gives on its first input."""
    head, _ = halves(tests.content.replace("f_gold", "gold"))
    signature = re.search(r"^.*\bgold ?\([^:{]*[:{]", head, re.MULTILINE)
    if not (signature and (inputs := inputs_of(tests.content, tests.rules))):
        return None
    reference = tests.rules.reference_function(head, signature.start())
    program = LANGUAGES[pool.language].driver.program(reference, ["gold"], inputs[:1], checked=False)
    calls = calls_in(pool.build(program).run().result.stdout)
    return tests.rules.constant_function(signature[0], calls[0].result) if calls else None
