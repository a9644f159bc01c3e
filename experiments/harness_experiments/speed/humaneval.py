"""`ca` on 2,000 distinct candidates of HumanEval-X, beside a fresh compiler and process for each.

The candidates are the references, each with a different comment. The plain way gets the same programs and cores, and
warm build caches. It has no sandbox, so it runs nothing but those references.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import harness
from harness.api.doctor import check_execution
from harness.judging.tests.asserts import CodeTests
from harness.languages import LANGUAGES
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, isolated, timed
from harness_experiments.speed.report import Line, Target

TARGETS = {"go": Target(4, 10), "rust": Target(4, 10), "javascript": Target(3, 10)}
SAMPLES = 13
ENDING = "ended"
_GO_RUNTIME = """
type checks struct{}
func (checks) Equal(expected, actual any, _ ...any) { if !reflect.DeepEqual(expected, actual) { panic("differs") } }
"""


def ca(bench: Bench, language: str) -> Iterator[Line]:
    task, cache = f"humaneval-x:python-to-{language}", bench.folder()
    check_execution(language, cache)
    own = isolated(ours, bench, task, cache)
    stock = isolated(plain, bench, task, language)
    count = bench.size(SAMPLES, 1) * len(own.result)
    stock.seconds *= bench.size(SAMPLES, 1)
    note = "The plain way's time is that of one candidate for each problem, times the samples"
    yield Line(
        f"`ca`, {count:,} candidates in {language}",
        own,
        "fresh processes",
        stock,
        own.result == stock.result,
        TARGETS[language],
        note,
    )


def ours(bench: Bench, task: str, cache: Path) -> Measurement:
    examples = bench.split(task).examples[: bench.size(None, 4)]
    samples = {each.id: [f"{each.reference}\n// {n}" for n in range(bench.size(SAMPLES, 1))] for each in examples}
    options: dict[str, Any] = {"data_dir": bench.data_dir, "cache_dir": cache, "runs_dir": bench.folder()}
    side = timed(harness.score, samples, task, metrics=["ca"], sampled=True, limit=bench.size(None, 4), **options)
    side.result = [row["outcome"] == "success" for row in side.result.rows() if "outcome" in row]
    return side


def plain(bench: Bench, task: str, language: str) -> Measurement:
    split, programs = bench.split(task), []
    for example in split.examples[: bench.size(None, 4)]:
        if isinstance(tests := split.tests.get(example.id), CodeTests):
            programs.append(_standalone(language, tests.completed(example.reference), tests.test))
    passes = partial(_passes, language, bench.scratch)
    passes(programs[0])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        return timed(lambda: list(threads.map(passes, programs)))


def _standalone(language: str, code: str, test: str) -> str:
    """Returns the program without the harness's own packages."""
    if language == "go":
        from harness.languages.go.syntax import packaged

        name, test = re.findall(r"func (Test\w*)", test)[0], re.sub(r"assert\.New\(t\)", "checks{}", test)
        main = f'func main() {{ {name}(); println(); os.Stdout.WriteString("{ENDING}") }}'
        return packaged(code, test.replace("t *testing.T", "") + _GO_RUNTIME + main) + f"// {os.urandom(8).hex()}"
    program = LANGUAGES[language].programs.with_test(code, test, ENDING)
    if language == "rust":
        imports = "use std::{any::*, cmp::*, collections::*, mem::replace, ops::Index, slice::Iter}; use std::cmp;"
        return program.replace("use harness::customary::*;", imports).replace("harness::report_panics();", "")
    return "console.assert = (holds) => { if (!holds) throw Error(); };" + program.replace(
        "harness.end(", "console.log("
    )


def _passes(language: str, scratch: Path, program: str) -> bool:
    file = f"main{LANGUAGES[language].suffixes[0]}"
    commands = {
        "go": [["go", "build", "-o", "main", file], ["./main"]],
        "rust": [["rustc", "--edition=2021", "-Awarnings", file], ["./main"]],
        "javascript": [["node", file]],
    }
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        Path(folder, file).write_text(program)
        for command in commands[language]:
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            if result.returncode:
                return False
    return ENDING in result.stdout
