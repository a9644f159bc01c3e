"""`ca` on the stored submissions with nothing cached, beside a fresh compiler and process for each candidate.

The plain way gets the same cores, the same placed programs, the published 30 s limit, and the same sandbox, which
costs it about a millisecond. It does no retry.
"""

import os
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
from harness.judging.tests.script import passed_inputs
from harness.languages import LANGUAGES
from harness.languages.forms import as_plain
from harness.languages.python.toolchain import _IMPORTS
from harness.sandbox.limits import Limits
from harness.sandbox.process import Process
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, isolated, timed
from harness_experiments.speed.report import Line, Target
from harness_tasks.benchmarks.transcoder.problem import RULES
from harness_tasks.catalog import TASKS

TARGETS = {"python-to-java": Target(10, 25), "java-to-python": Target(6, 12), "java-to-cpp": Target(4, 8)}
PLAIN_LIMITS = Limits(memory=2**36, threads=1000)
PLAIN_LOADER = """
pow, _report = __builtins__.pow, print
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
    program = RULES[language].program(script, as_plain(language, code), ["f_gold", "f_filled"])
    files = {name: (_IMPORTS + PLAIN_LOADER + program if language == "python" else program).encode()}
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
    counts = passed_inputs(result.stdout)
    return "error" if not counts else "success" if counts[0] == counts[1] else "failure"


def ca(bench: Bench, name: str) -> Iterator[Line]:
    cache = bench.folder()
    own = isolated(ours, bench, name, cache)
    stock = isolated(plain, bench, name, cache, own.result)
    pairs = zip(own.result, stock.result, strict=True)
    differing = [row["id"] for row, outcome in pairs if (row["first_outcome"] or row["outcome"]) != outcome]
    work = f"`ca`, {len(own.result)} candidates of {name}"
    note = f"Verdicts differ on {', '.join(differing)}" if differing else ""
    yield Line(work, own, "fresh processes, 30 s limit", stock, not differing, TARGETS[name], note)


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
