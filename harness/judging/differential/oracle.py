"""What each source function does on its inputs. It is computed once, and does not depend on any system."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any, Literal

from harness.core import ExecutionOptions
from harness.judging.caching import cached
from harness.judging.differential.agreement import PLAIN, STRICT, difference, extreme
from harness.judging.differential.domain import Domain, numbers_in, texts_in
from harness.judging.differential.exploration import Exploration, Observation, by_feature, size_of
from harness.judging.differential.signatures import Signature, signatures
from harness.judging.differential.source import SourceFunction
from harness.judging.differential.suite import Case, Suite, Uncovered
from harness.judging.pool import BuiltProgram, WorkerPool
from harness.languages import LANGUAGES, trees
from harness.languages.calls import Call, calls_in
from harness.languages.classes import driver_program
from harness.sandbox.limits import Limits

KEPT, LEAST = 300, 3
_LIMITS = Limits(seconds=10, checked=True)
_LONGEST_EFFECT = 5000
_RESTARTS = 3
_TRIAL = 40
"""How many inputs show whether a guess at the types is right."""
_CHANCE = re.compile(r"\b(?:s?rand|\w*(?i:random)|randint|randrange|shuffle|currentTimeMillis|nanoTime)\b")
_SENTINEL = re.compile(
    r"M(?:AX|IN)_VALUE|(?:INT|LONG|DBL|FLT)_M(?:AX|IN)|max(?:size|int)|INFINITY|\binf\b|numeric_limits|::M(?:AX|IN)\b|\.M(?:ax|in)Int",
    re.I,
)
_NULLABLE = re.compile(r"\b(?:Optional|optional|Option|nil|null|nullptr)\b|\| None")
_HABITS = {"negative index", "text's end"}
"""Events that a translation must follow if the source relies on them for most inputs."""


Given = Literal["domain", "extra", "none"]
"""Whether a source's given inputs show what it is meant for, or are only more to try, or are not to be used."""


class Oracle:
    def __init__(self, language: str, options: ExecutionOptions, given: Given = "domain") -> None:
        self.pool, self._given = WorkerPool(language, options, _LIMITS), given

    def suites(self, sources: Sequence[SourceFunction], strict: bool = False) -> list[Suite]:
        def suite(source: SourceFunction) -> Suite:
            key = [*source.identity, strict, self._given]
            return Suite.restored(cached(self.pool, "suites", key, lambda: self._suite(source, strict).stored()))

        return self.pool.map(suite, sources, f"Running the {self.pool.language} sources")

    def _suite(self, source: SourceFunction, strict: bool) -> Suite:
        reasons = []
        try:
            for signature in signatures(source):
                try:
                    return _Observer(source, signature, self.pool, strict, self._given).suite()
                except Uncovered as reason:
                    reasons.append(reason)
        except (Uncovered, RecursionError) as reason:
            reasons.append(reason if isinstance(reason, Uncovered) else Uncovered("it is nested too deeply"))
        return Suite(uncovered=str(reasons[0]))


class _Observer:
    """Makes the suite of one source, for one reading of its parameters' types."""

    def __init__(
        self, source: SourceFunction, signature: Signature, pool: WorkerPool, strict: bool, given: Given
    ) -> None:
        self._source, self._signature, self._pool, self._strict, self._given = source, signature, pool, strict, given
        self._language = LANGUAGES[source.language]
        self._functions = source.functions_run()
        self._text = "\n".join(trees.without_comments(each.node) for each in self._functions)
        self._domain = Domain(signature.parameters, signature.given if given == "domain" else [], self._text)
        self._entry, self._seconds = source.call(self._domain.types), 0.0

    def suite(self) -> Suite:
        """A score must not be won by a constant, but a user's own function may well be one."""
        is_scored = self._given != "extra"
        if _CHANCE.search(self._text):
            raise Uncovered("it depends on chance")
        if is_scored and not self._domain.types:
            raise Uncovered("it has no parameters")
        program, conditions = self._traced()
        exploration = self._explored(program, conditions or 0)
        observations = self._confirmed(self._chosen(self._usable(exploration.observations)), program)
        cases = [self._case(each) for each in observations]
        if sum(not case.thrown for case in cases) < min(LEAST, len(exploration.observations)):
            raise Uncovered(_why_too_few(exploration.observations))
        if (
            is_scored
            and len({repr([case.result, case.printed, case.changed, bool(case.thrown)]) for case in cases}) == 1
        ):
            raise Uncovered("it does the same on every input")
        branches = {branch for each in observations for branch in each.call.branches}
        coverage = None if conditions is None else len(branches) / (2 * conditions) if conditions else 1.0
        lengths = [list(pair) for pair in self._domain.lengths.items()]
        has_result = any(case.result is not None for case in cases)
        return Suite(self._domain.types, lengths, cases, has_result, coverage, seconds=self._seconds)

    def _case(self, observation: Observation) -> Case:
        arguments, call, given = observation
        is_same = call.thrown or self._entry.owner or STRICT.same(arguments, call.arguments)
        return Case(
            arguments,
            call.result,
            call.printed,
            None if is_same else call.arguments,
            call.thrown,
            sorted(call.events),
            given,
        )

    def _traced(self) -> tuple[BuiltProgram, int | None]:
        """Returns the source's program, and how many conditions it reports if its probes compile."""
        for probes in (True, False):
            tracer = self._language.driver.TRACER(probes)
            program = self._built(tracer.traced(self._source.code, self._functions), self._source.constants)
            if not program.failure:
                return program, tracer.conditions if probes else None
        raise Uncovered("it does not compile on its own")

    def _built(self, code: str, constants: Mapping[str, float]) -> BuiltProgram:
        driver = self._language.driver
        prelude = self._source.prelude + "".join(driver.constant(*each) for each in constants.items())
        return self._pool.build(driver_program(self._language.name, code, self._entry, prelude, traced=True))

    def _calls(self, program: BuiltProgram, rows: Sequence[list[Any]], again: bool = False) -> list[Call]:
        """An input that ends the process is undefined, and the rest go to a new one."""
        calls = list[Call]()
        for _ in range(_RESTARTS):
            result = program.run(self._language.driver.encode(rows[len(calls) :], again)).result
            calls += calls_in(result.stdout)
            self._seconds = max(self._seconds, result.seconds)
            if len(calls) >= len(rows):
                break
            calls.append(Call("", undefined="too many steps" if result.exceeded else f"crash: {result.stderr[-300:]}"))
            if result.exceeded:
                break
        return calls

    def _explored(self, program: BuiltProgram, conditions: int) -> Exploration:
        seed = f"feedback on {self._text}" if self._given == "none" else self._text
        exploration = Exploration(self._domain, lambda rows: self._calls(program, rows), seed)
        if self._signature.is_guess:
            exploration.start(_TRIAL)
            misfits = sum(
                (each.call.thrown or "").startswith(("TypeError", "AttributeError"))
                for each in exploration.observations
            )
            if 2 * misfits > len(exploration.observations):
                raise Uncovered("the types of its parameters are unknown")
        exploration.start(extra=self._signature.given if self._given == "extra" else [])
        if all((each.call.undefined or "").startswith("crash") for each in exploration.observations):
            raise Uncovered("it does not compile on its own")
        exploration.widen()
        reached = {branch for each in exploration.finished for branch in each.call.branches}
        if self._domain.given and len(reached) < 2 * conditions:
            exploration.reach_beyond(Domain(self._signature.parameters, [], self._text))
        if self._strict:
            exploration.push_to_extremes()
        return exploration

    def _usable(self, observations: Sequence[Observation]) -> list[Observation]:
        """Returns those on which the source is well-defined and, unless strict, does what any language can follow."""
        defined = [each for each in observations if not each.call.undefined and _is_readable(each.call)]
        if self._strict:
            return [
                each for each in defined if not (each.call.thrown or "").startswith(("NameError", "ReferenceError"))
            ]
        finished = [each for each in defined if not each.call.thrown and set(each.call.events) <= _HABITS]
        plain = [each for each in finished if not each.call.events]
        finished = plain if 2 * len(plain) > len(finished) else finished
        may_lack = bool(_NULLABLE.search(self._text)) or all(each.call.result is None for each in finished)
        has_sentinel = bool(_SENTINEL.search(self._text))
        portable = [each for each in finished if _is_portable(each.call, has_sentinel)]
        return [each for each in portable if may_lack or each.call.result is not None]

    def _chosen(self, observations: Sequence[Observation]) -> list[Observation]:
        """Takes the given inputs, and then some of each feature and each result in turn, so that a rare one is kept."""
        results = defaultdict(list)
        for each in observations:
            results[repr((each.call.result, each.call.printed, each.call.thrown, each.call.events))].append(each)
        features = [own[:3] for own in by_feature(observations).values()]
        turns = chain.from_iterable(zip_longest(*results.values()))
        wanted = chain((each for each in observations if each.given), *features, filter(None, turns))
        distinct = list({id(each): each for each in wanted}.values())
        return sorted(distinct[: KEPT * (1 + self._strict)], key=lambda each: size_of(each.arguments))

    def _confirmed(self, observations: list[Observation], program: BuiltProgram) -> list[Observation]:
        """Keeps those that the source repeats in their final order, and that do not rest on a choice of its own."""
        rules = STRICT if self._strict else PLAIN
        for other, event in self._repetitions(program):
            calls = self._calls(other, [each.arguments for each in observations], again=True) if observations else []
            kept = []
            for each, call in zip(observations, calls, strict=False):
                if not difference(
                    case := self._case(each),
                    call._replace(arguments=case.arguments) if self._entry.owner else call,
                    rules,
                ):
                    kept.append(each)
                elif event and self._strict:
                    kept.append(each._replace(call=each.call._replace(events=[*each.call.events, event])))
            observations = kept
        return observations

    def _repetitions(self, program: BuiltProgram) -> Iterator[tuple[BuiltProgram, str | None]]:
        """Yields the program, and then each variant that compiles. Each must be run before the next is asked for."""
        yield program, None
        source, driver = self._source, self._language.driver
        variants = [(code, event, source.constants) for code, event in driver.variants(source.code)]
        if others := source.other_constants():
            variants.append((source.code, None, {**source.constants, **others}))
        for code, event, constants in variants:
            changed = replace(source, text=code, entry=self._entry)
            if not (
                built := self._built(driver.TRACER(False).traced(changed.code, changed.functions_run()), constants)
            ).failure:
                yield built, event


def _why_too_few(observations: Sequence[Observation]) -> str:
    faults = [each.call.fault or "" for each in observations]
    if any(each.startswith(("NameError", "ReferenceError")) for each in faults):
        return "it needs a name that it does not define"
    if not all(_is_readable(each.call) for each in observations if not each.call.fault) and not all(faults):
        return "its results are too large, or are no plain data"
    return "it is well-defined on too few inputs"


def _is_readable(call: Call) -> bool:
    """Whether what it did is small, and is all data: an object, or a pointer, shows too little to be compared."""
    text = repr(call.result)
    return len(text) + len(call.printed) <= _LONGEST_EFFECT and not re.search(r"\{'(?:pointer|object)': ", text)


def _is_portable(call: Call, has_sentinel: bool) -> bool:
    """Whether another language can give it: it is not invalid, or derived from a type's largest number."""
    effects = [call.result, call.printed, call.arguments]
    if not re.search(r"nan|NaN|[iI]nf" + (r"|\d{10}|e\+" if has_sentinel else ""), repr(effects)):
        return True
    invalid = r"\b(?:nan|NaN|inf|Infinity)\b" + (r"|\d{10}" if has_sentinel else "")
    if any(re.search(invalid, text) for text in texts_in(effects[:2])):
        return False
    if has_sentinel:
        return all(extreme(number) or abs(number) < 2**30 for number in numbers_in(effects))
    return all(map(math.isfinite, numbers_in(effects)))
