"""What a system is told about a wrong translation, so that it can repair it.

It comes from running the source on inputs of its own. No input that scores the translation is among them.
"""

from collections.abc import Sequence
from dataclasses import replace

from harness.core import Example, ExecutionOptions, Split, Task
from harness.judging.differential.checker import Candidate, Checker
from harness.judging.differential.oracle import Oracle
from harness.judging.differential.source import SourceFunction
from harness.judging.differential.suite import Suite
from harness.judging.verdict import unfinished
from harness.languages import LANGUAGES, trees
from harness.languages.entry import Entry
from harness.languages.forms import as_plain


def feedback_on(
    task: Task, split: Split, candidates: Sequence[tuple[Example, str]], options: ExecutionOptions
) -> list[str]:
    """Returns a counterexample or the compiler's message for each candidate, or nothing if it shows no fault."""
    assert task.target
    checker, codes = Checker(task.target, options), [as_plain(task.target, code) for _, code in candidates]
    sources = [_source(task, split, example) for example, _ in candidates]
    suites = (
        [Suite(uncovered="it is a program")] * len(codes)
        if task.whole_programs
        else _own_suites(sources, split, candidates, options)
    )
    runnable = [Candidate(*each) for each in zip(sources, suites, codes, strict=True) if each[1].cases]
    others = [(source, code) for source, suite, code in zip(sources, suites, codes, strict=True) if not suite.cases]
    findings = iter(checker.check(runnable))
    messages = iter(checker.pool.map(lambda each: _compiler_message(task, checker, *each), others, "Compiling"))
    return [
        ("" if (finding := next(findings)).passed else finding.feedback) if suite.cases else next(messages)
        for suite in suites
    ]


def _source(task: Task, split: Split, example: Example) -> SourceFunction:
    names = [split.declarations[example.id].name] if example.id in split.declarations else []
    own = split.source_functions.get(example.id) or SourceFunction(task.language, example.source, Entry(names))
    return replace(own, references={})


def _own_suites(
    sources: Sequence[SourceFunction],
    split: Split,
    candidates: Sequence[tuple[Example, str]],
    options: ExecutionOptions,
) -> list[Suite]:
    if not sources:
        return []
    language = sources[0].language
    scoring, own = Oracle(language, options).suites(sources), Oracle(language, options, given="none").suites(sources)
    suites = []
    for source, scored, suite, (example, _) in zip(sources, scoring, own, candidates, strict=True):
        given = [row for rows in source.given_inputs() for row in rows]
        taken = {repr(row) for row in (*given, *(case.arguments for case in scored.cases))}
        test = "".join(split.tests[example.id].content.split()) if example.id in split.tests and not given else ""
        cases = [
            case
            for case in suite.cases
            if repr(case.arguments) not in taken and not _is_written_in(test, case.arguments)
        ]
        suites.append(replace(suite, cases=cases))
    return suites


def _is_written_in(test: str, arguments: list[object]) -> bool:
    """Test code has its inputs only as text, in which these would be a call's last arguments."""
    spelled = "".join(repr(arguments)[1:-1].split()).replace("'", '"')
    return f"({spelled})" in test.replace("'", '"')


def _compiler_message(task: Task, checker: Checker, source: SourceFunction, code: str) -> str:
    language = LANGUAGES[checker.pool.language]
    if not language.typed:  # It would have to be run, on no input.
        return "It has a syntax error." if trees.parse(language.name, code).root_node.has_error else ""
    callee = Entry(source.entry_names).among(language.syntax.callees(code))
    entry = Entry(source.entry_names, [each.type for each in callee.parameters] if callee else [])
    prelude = source.preludes.get(language.name, "")
    program = checker.pool.build(
        language.programs.whole(code) if task.whole_programs else language.driver.program(code, entry, prelude)
    )
    return f"It does not compile:\n{unfinished(language.name, program.run()).diagnostic}" if program.failure else ""
