"""`ca` on the stored submissions with nothing cached, beside a fresh compiler and process for each candidate.

The plain way gets the same cores, the same placed programs, the published 30 s limit, and the same sandbox, which
costs it about a millisecond. It does no retry.
"""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import harness
from harness.judging.tests.script import call_arguments
from harness.languages import LANGUAGES
from harness.languages.cpp import syntax as cpp
from harness.languages.entry import Entry
from harness.languages.forms import as_plain
from harness.languages.java import syntax as java
from harness.languages.python import syntax as python
from harness.languages.python.toolchain import _IMPORTS
from harness.languages.types import ANY
from harness.sandbox.limits import Limits
from harness.sandbox.process import Process
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, isolated, timed
from harness_experiments.speed.report import Line, Target
from harness_tasks.catalog import TASKS

TARGETS = {"python-to-java": Target(25, 40), "java-to-python": Target(8, 12), "java-to-cpp": Target(12, 20)}
DEPEND_ON_THE_CANDIDATE = {
    "STACK_SET_3_REVERSE_STRING_USING_STACK": "the published script gives the reference a list that was changed",
    "MAXIMUM_SUM_PAIRS_SPECIFIC_DIFFERENCE_1": "the published script gives the reference a list that was changed",
    "FIND_MINIMUM_RADIUS_ATLEAST_K_POINT_LIE_INSIDE_CIRCLE": "the reference reads past an array",
    "FIRST_UPPERCASE_LETTER_IN_A_STRING_ITERATIVE_AND_RECURSIVE_1": "the reference reads past a string",
}
"""The scripts whose verdicts are known to differ, and why."""
PLAIN_LIMITS = Limits(memory=2**36, threads=1000)
PLAIN_LOADER = """
pow = __builtins__.pow
def _load(code, entry, script):
    names = dict(script)
    exec(code, names)
    return eval(entry, names)
"""


def plain_setup(language: str, cache: Path) -> Any:
    """The source file's name, the policy, and the commands: all but the last compile."""
    toolchain: Any = LANGUAGES[language].toolchain(PLAIN_LIMITS, True)
    toolchain.prepare(cache)
    if language == "python":
        readable = [
            *toolchain.policy.readable,
            Path(sys.prefix),
            Path(sys.base_prefix),
            Path(sysconfig.get_path("purelib")),
        ]
        policy = replace(toolchain.policy, readable=readable, environment={"OPENBLAS_NUM_THREADS": "1"})
        return "main.py", policy, [[sys.executable, "main.py"]]
    if language == "java":
        home, path = toolchain._home, f"{toolchain._classes}:."
        commands = [[f"{home}/bin/javac", "-cp", path, "Main.java"], [f"{home}/bin/java", "-cp", path, "TestScript"]]
        return "Main.java", toolchain._policy, commands
    return "main.cpp", toolchain._compiling, [[shutil.which("g++"), "-std=c++11", "main.cpp", "-o", "main"], []]


def plain_outcome(language: str, setup: Any, script: str, code: str) -> str:
    name, policy, commands = setup
    files = {name: published_program(language, script, as_plain(language, code)).encode()}
    for command in commands:
        if not command:
            binary = Path(f"{os.getpid()}.out").resolve()
            binary.write_bytes(files["main"])
            binary.chmod(0o700)
            command, policy = [str(binary)], replace(policy, readable=[*policy.readable, binary], system_calls={})
        with Process(command, policy, files) as process:
            result = process.watch(30)
            files = {path.name: path.read_bytes() for path in process.scratch.iterdir()}
        if result.exceeded or result.status:
            break
    if result.exceeded in ("CPU time", "wall time"):
        return "timeout"
    counts = re.findall(r"#Results: *(\d+), *(\d+)", result.stdout)
    return "error" if not counts else "success" if counts[-1][0] == counts[-1][1] else "failure"


def published_program(language: str, script: str, code: str) -> str:
    """Returns the script as it was published, with its reference, and the candidate as the harness places it."""
    head, tail = re.split(r"(?:#|//)TOFILL", script, maxsplit=1)
    entry = Entry(["f_gold", "f_filled"], [ANY] * len(call_arguments(tail)) if language != "python" else None)
    if language == "python":
        code, call = python.place(code, entry)
        return f"{_IMPORTS}{PLAIN_LOADER}{head}f_filled = _load({code!r}, {call!r}, globals()){tail}"
    if language == "cpp":
        placed = cpp.place(code, entry)
        return f"{head}{placed.code}\n{tail.replace('f_filled(', f'{placed.call}(')}"
    imports, declaration, call, _ = java.place(code, entry)
    head = re.sub(r"(?:public\s+)?class\s+[^{]+\{", "class TestScript {", head, count=1)
    return f"{imports}{head}static {declaration}{tail.replace('f_filled(', f'{call}(')}"


def ca(bench: Bench, name: str) -> Iterator[Line]:
    cache = bench.folder()
    own = isolated(ours, bench, name, cache)
    stock = isolated(plain, bench, name, cache, own.result)
    pairs = zip(own.result, stock.result, strict=True)
    differing = [row["id"] for row, outcome in pairs if (row["first_outcome"] or row["outcome"]) != outcome]
    work = f"`ca`, {len(own.result)} candidates of {name}"
    note = f"Verdicts differ on {', '.join(differing)}" if differing else ""
    yield Line(
        work,
        own,
        "fresh processes, 30 s limit",
        stock,
        set(differing) <= DEPEND_ON_THE_CANDIDATE.keys(),
        TARGETS[name],
        note,
    )


def ours(bench: Bench, name: str, cache: Path) -> Measurement:
    folders: dict[str, Any] = {"data_dir": bench.data_dir, "cache_dir": cache, "runs_dir": bench.folder()}
    options = {"metrics": ["ca"], "limit": bench.size(None, 4), **folders}
    side = timed(lambda: [harness.score(file, name, **options) for file in bench.translations(name)])
    side.result = [row for run in side.result for row in run.rows() if "outcome" in row and not row["identical"]]
    return side


def plain(bench: Bench, name: str, cache: Path, rows: Sequence[Any]) -> Measurement:
    os.chdir(bench.folder())
    task = TASKS[name]
    assert task.target
    tests = bench.split(name).tests
    outcome = partial(plain_outcome, task.target, plain_setup(task.target, cache))
    with ProcessPoolExecutor(len(os.sched_getaffinity(0)), get_context("spawn")) as pool:
        programs = [tests[row["id"]].content for row in rows], [row["extracted"] for row in rows]
        return timed(lambda: list(pool.map(outcome, *programs)))
