"""PolyHumanEval (Tao et al., 2024): HumanEval's problems in many languages, with cases that belong to none."""

import json
import re
from pathlib import Path

from harness.core import Declaration, Example, HarnessError, Split, Task
from harness.support.files import file_digest
from harness.support.rows import limited_lines
from harness_tasks.benchmarks.directions import MATCH_METRICS, SIX_LANGUAGES, directions, require_test_split
from harness_tasks.data_files import DataFiles

_ADDRESS = "https://raw.githubusercontent.com/q4x3/poly-humaneval/e938169f817ff00033bc0ddeed2806c42bb0751b/benchmark"
_DIGESTS = {
    "poly_humaneval.testdsl": "200d668046c2a69a095d45c2a7b3659c8592947206cdeac571d6d1da1fdc8b11",
    "poly_humaneval_sol.json": "bf89cf60c00d02d99a6f62f442f557eb1b86cd44fcdf1b9f311f5a4dc68929ad",
}
_TEMPLATE = "Translate this {language} code into {target}.\n\n{language}:\n{source}\n\n{target}:\n{declaration}"
_LARGEST_FILE = 2**26
_NEEDS_A_LIBRARY = {"cpp": "MD5_", "rust": "Md5::"}

PRELUDES = {
    "python": "from typing import *\nfrom math import *\nfrom itertools import *\nfrom functools import *\n"
    "from collections import *\nimport functools, hashlib, re, string\n",
    "java": "import java.util.regex.*; import java.security.*; ",
}
"""What the authors' runner gives a solution, beyond what every program here has."""


class PolyHumanEval:
    name = "poly-humaneval"
    description = "PolyHumanEval: 164 functions with typed cases"

    def tasks(self) -> list[Task]:
        metrics = ("ca", "equivalence", *MATCH_METRICS)
        more = {"template": _TEMPLATE, "other_metrics": ("equivalence_strict",)}
        return directions(self.name, SIX_LANGUAGES, "function", metrics, **more)

    def load(self, task: Task, split: str, files: DataFiles) -> Split:
        from harness.judging.differential.source import SourceFunction
        from harness.judging.tests.cases import CaseTests
        from harness.languages.entry import Entry
        from harness_tasks.benchmarks.poly_humaneval.cases import read_cases

        assert task.target
        require_test_split(self.name, split)
        paths = [files.locate(self.name, name, f"{_ADDRESS}/{name}", digest) for name, digest in _DIGESTS.items()]
        cases = read_cases(_text(paths[0]), paths[0])
        sources, references = (_solutions(paths[1], language, set(cases)) for language in (task.language, task.target))
        functions, tests, declarations = {}, {}, {}
        lacking = [id for id in cases if _NEEDS_A_LIBRARY.get(task.target, "\0") in references[id]]
        for id, own in cases.items():
            name = own[-1].function
            inputs = [case.arguments for case in own if case.function == name]
            functions[id] = SourceFunction(task.language, sources[id], Entry([name]), inputs, preludes=PRELUDES)
            declarations[id] = _declaration(references[id], own[0].function)
            if id not in lacking:
                tests[id] = CaseTests(own, functions[id], keeps_arguments=True)
        return Split(
            task.name,
            split,
            [Example(id, sources[id], references[id]) for id in cases],
            files.origin(self.name),
            list(map(file_digest, paths)) == list(_DIGESTS.values()),
            notes=(f"problems that need a library are not run ({', '.join(lacking)})",) if lacking else (),
            tests=tests,
            source_functions={id: each for id, each in functions.items() if id not in lacking},
            declarations=declarations,
        )


def _text(path: Path) -> str:
    return "".join(limited_lines(path, _LARGEST_FILE))


def _solutions(path: Path, language: str, ids: set[str]) -> dict[str, str]:
    try:
        solutions = json.loads(_text(path))[language]
        return {id: str(solutions[id]) for id in ids}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise HarnessError(f"{path} lacks PolyHumanEval's solutions in {language}: {error!r}.") from error


def _declaration(solution: str, function: str) -> Declaration:
    """Returns the first line of the function that is asked for, with the line of any class around it."""
    from harness.languages.entry import plain_name

    lines = solution.splitlines()
    heads = (line for line in lines if plain_name(function) in plain_name(line) and line.rstrip().endswith(("{", ":")))
    head = next(heads, lines[0])
    name = next(word for word in [*re.findall(r"\w+", head), function] if plain_name(word) == plain_name(function))
    return Declaration(
        name, "".join(f"{line}\n" for line in (*(lines[:1] if lines[0].startswith("class ") else ()), head))
    )
