"""Compares each pair of functions strictly, and each pair of classes by sequences of calls."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from harness.core import ExecutionOptions, HarnessError
from harness.judging.differential.checker import Candidate, Checker, Finding
from harness.judging.differential.oracle import Oracle
from harness.judging.differential.sequences import SourceClass
from harness.judging.differential.signatures import takes_its_inputs
from harness.judging.differential.source import SourceFunction
from harness.judging.differential.suite import Suite
from harness.judging.files.reading import Unit
from harness.languages.classes import resolved
from harness.languages.entry import Entry
from harness.languages.types import Parameter

Pair = tuple[Unit, Unit]


@dataclass(frozen=True)
class FunctionCheck:
    function: str
    verdict: Literal["agrees", "differs", "missing", "unchecked"]
    file: str
    line: int
    reason: str | None = None
    """The likely cause of a difference, or why the function is missing or unchecked."""
    counterexample: dict[str, str] | None = None
    inputs: int = 0
    coverage: float | None = None
    kinds: list[str] = field(default_factory=list)
    """Each edge of the types at which it differs."""


@dataclass(frozen=True)
class _UserFunction(SourceFunction):
    suggested: Sequence[Parameter] = ()
    """The translation's parameters, whose types stand in for those that the source does not declare."""

    @property
    def identity(self) -> list[Any]:
        return [*super().identity, [each.type.stored() for each in self.suggested]]

    def suggested_parameters(self) -> list[Parameter]:
        return list(self.suggested)


class FileChecker:
    def __init__(self, source: str, target: str, options: ExecutionOptions, ignored: Collection[str]) -> None:
        self._oracle, self._checker = Oracle(source, options, given="extra"), Checker(target, options, ignored)

    def check(
        self, pairs: Sequence[tuple[Unit, Unit | None]], inputs: Mapping[str, Sequence[list[Any]]]
    ) -> list[FunctionCheck]:
        """`inputs` are the user's own, by the function's name."""
        results: dict[int, FunctionCheck] = {}
        functions, classes = list[Pair](), dict[tuple[int, str], list[Pair]]()
        for unit, other in pairs:
            if obstacle := _obstacle(unit, other):
                results[id(unit)] = obstacle
            elif other and unit.owner:
                classes.setdefault((id(unit.file), unit.owner.name), []).append((unit, other))
            elif other:
                functions.append((unit, other))
        with self._oracle.pool, self._checker.pool:
            found = self._compared([_function(*pair, inputs) for pair in functions])
            results |= {id(unit): _result(unit, *each) for (unit, _), each in zip(functions, found, strict=True)}
            results |= self._classes(list(classes.values()))
        return [
            results.get(id(unit)) or _unchecked(unit, "its class has no method to check it by") for unit, _ in pairs
        ]

    def _compared(self, candidates: Sequence[Candidate]) -> list[tuple[Suite, Finding | None]]:
        suites = self._oracle.suites([each.source for each in candidates], strict=True)
        covered = [
            each._replace(suite=suite) for each, suite in zip(candidates, suites, strict=True) if not suite.uncovered
        ]
        findings = iter(self._checker.check(covered, strict=True))
        return [(suite, None if suite.uncovered else next(findings)) for suite in suites]

    def _classes(self, groups: list[list[Pair]]) -> dict[int, FunctionCheck]:
        """The shortest sequence that differs names a method. The class is then checked again without that one."""
        results = {}
        for unit, _ in (pair for group in groups for pair in group if _is_uncallable(pair[0])):
            results[id(unit)] = _unchecked(unit, "a parameter has a type for which no inputs are made")
        groups = [[pair for pair in group if id(pair[0]) not in results] for group in groups]
        while groups := [group for group in groups if _methods(group)]:
            candidates = list(map(_class, groups))
            for group, candidate, (suite, finding) in zip(groups, candidates, self._compared(candidates), strict=True):
                assert isinstance(candidate.source, SourceClass)
                last = (
                    candidate.source.last_called(finding.counterexample["input"])
                    if finding and finding.counterexample
                    else ""
                )
                settled = [pair for pair in group if pair[0].name == last] or list(group)
                results |= {id(unit): _result(unit, suite, finding) for unit, _ in settled}
                group[:] = [pair for pair in group if id(pair[0]) not in results]
        return results


def _obstacle(unit: Unit, other: Unit | None) -> FunctionCheck | None:
    if unit.owner and unit.callee is unit.owner.constructor and not other:
        return _unchecked(unit, "the translation's class has no constructor")
    if not other:
        return FunctionCheck(
            unit.name, "missing", str(unit.file.path), unit.line, "no function has its name or its signature"
        )
    if not (unit.callee and other.callee):
        return _unchecked(unit, f"{'its translation' if unit.callee else 'it'} cannot be called from outside")
    if bool(unit.owner) != bool(other.owner):
        return _unchecked(unit, "only one of the two is a method of a class with a state")
    return None


def _function(unit: Unit, other: Unit, inputs: Mapping[str, Sequence[list[Any]]]) -> Candidate:
    assert unit.callee and other.callee
    language, (code, prelude), (translation, own_prelude) = unit.file.language, unit.file.bundle, other.file.bundle
    given = [row for row in inputs.get(unit.name, ()) if len(row) == len(unit.callee.parameters)]
    entry, theirs = (
        Entry(index=unit.file.callees.index(unit.callee)),
        Entry(index=other.file.callees.index(other.callee)),
    )
    source = _UserFunction(
        language, code, entry, given, preludes={language: prelude}, suggested=other.callee.parameters
    )
    if given and not takes_its_inputs(source) and sum(each.name == unit.name for each in unit.file.units) == 1:
        raise HarnessError(f"The inputs for {unit.name} do not fit its parameters' types.")
    return Candidate(source, Suite(), translation, theirs, own_prelude)


def _methods(group: Sequence[Pair]) -> list[Pair]:
    return [
        (unit, other)
        for unit, other in group
        if unit.owner and other.owner and other.callee in other.owner.methods and unit.callee in unit.owner.methods
    ]


def _class(group: Sequence[Pair]) -> Candidate:
    own, theirs = zip(*_methods(group), strict=True)
    language, (code, prelude), (translation, own_prelude) = (
        own[0].file.language,
        own[0].file.bundle,
        theirs[0].file.bundle,
    )
    source = SourceClass(language, code, _entry(own), preludes={language: prelude})
    return Candidate(source, Suite(), translation, _entry(theirs), own_prelude)


def _entry(methods: Sequence[Unit]) -> Entry:
    owner = methods[0].owner
    assert owner
    return Entry(
        owner=owner.name,
        methods=[owner.methods.index(each.callee) if each.callee in owner.methods else 0 for each in methods],
    )


def _is_uncallable(unit: Unit) -> bool:
    assert unit.callee
    return any(
        resolved(each.type, unit.file.classes).has("unknown") for each in unit.callee.parameters
    ) and unit.callee is not (unit.owner and unit.owner.constructor)


def _unchecked(unit: Unit, reason: str) -> FunctionCheck:
    return FunctionCheck(unit.name, "unchecked", str(unit.file.path), unit.line, reason)


def _result(unit: Unit, suite: Suite, finding: Finding | None) -> FunctionCheck:
    if not finding:
        return _unchecked(unit, str(suite.uncovered))
    agreeing = FunctionCheck(
        unit.name, "agrees", str(unit.file.path), unit.line, inputs=finding.inputs, coverage=suite.coverage
    )
    if finding.passed:
        return agreeing
    return replace(
        agreeing, verdict="differs", reason=finding.category, counterexample=finding.counterexample, kinds=finding.kinds
    )
