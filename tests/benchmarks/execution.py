"""Times `ca` with nothing cached, beside a fresh compiler and process for each candidate on the same cores.

The plain way gets the same placed programs, the published 30 s limit, and the same sandbox, which costs it about a
millisecond. It does no retry.
"""

import argparse
import os
import shutil
import sys
import sysconfig
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import psutil

import harness
from harness import api
from harness.execution import python
from harness.execution.judge import TOOLCHAINS
from harness.execution.limits import Limits
from harness.execution.processes import Process
from harness.languages import LANGUAGES, as_plain, scripts
from harness_tasks.splits import load_split

PLAIN_LIMITS = Limits(memory=2**36, threads=1000)
PLAIN_LOADER = """
pow, _report = __builtins__.pow, print
def _load(code, entry, script):
    names = dict(script)
    exec(code, names)
    return eval(entry, names)
"""


def plain_setup(language, cache):
    """The source file's name, the policy, and the commands: all but the last compile."""
    toolchain = TOOLCHAINS[language](PLAIN_LIMITS, True)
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


def plain_outcome(language, setup, script, code):
    name, policy, commands = setup
    program = LANGUAGES[language].program(script, as_plain(language, code), [])
    files = {name: (python._IMPORTS + PLAIN_LOADER + program if language == "python" else program).encode()}
    for command in commands:
        if not command:
            binary = Path(f"{os.getpid()}.out").resolve()
            binary.write_bytes(files["main"])
            binary.chmod(0o700)
            command, policy = [str(binary)], replace(policy, readable=[*policy.readable, binary], may_fork=False)
        with Process(command, policy, files) as process:
            ending = process.watch(30)
            files = {path.name: path.read_bytes() for path in process.scratch.iterdir()}
        if ending.exceeded or ending.status:
            break
    if ending.exceeded in ("CPU time", "wall time"):
        return "timeout"
    counts = scripts.result(ending.stdout)
    return "error" if not counts else "success" if counts[0] == counts[1] else "failure"


def watch_memory(peak, stop):
    while not stop.wait(0.25):
        with suppress(psutil.Error):
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            peak[0] = max(peak[0], sum(process.memory_info().rss for process in family))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--task", required=True)
    parser.add_argument(
        "--data-dir", type=lambda path: Path(path).resolve(), default=os.environ.get("HARNESS_DATA_DIR")
    )
    options = parser.parse_args()
    task, cores = api.TASKS[options.task], len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        folders = {"data_dir": options.data_dir, "cache_dir": Path(scratch)}
        split = load_split(task, "test", api.data_source(options.data_dir), Path(scratch))
        peak, stop = [0], threading.Event()
        threading.Thread(target=watch_memory, args=(peak, stop), daemon=True).start()
        began = time.perf_counter()
        runs = [harness.score(file, task.name, metrics=["ca"], **folders) for file in options.files]
        ours = time.perf_counter() - began
        stop.set()
        rows = [row for run in runs for row in run.rows() if "outcome" in row and not row["identical"]]
        print(f"{task.name}, {len(rows)} candidates, {cores} cores")
        print(f"harness {ours:8.1f} s, at most {peak[0] / 2**30:.2f} GiB", flush=True)

        outcome = partial(plain_outcome, task.target, plain_setup(task.target, Path(scratch)))
        began = time.perf_counter()
        with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
            plain = list(
                pool.map(outcome, (split.scripts[row["id"]] for row in rows), (row["extracted"] for row in rows))
            )
        seconds = time.perf_counter() - began
    differing = [
        row["id"] for row, other in zip(rows, plain, strict=True) if (row["first_outcome"] or row["outcome"]) != other
    ]
    print(f"plain   {seconds:8.1f} s\nharness: {seconds / ours:.1f}x; verdicts that differ: {differing}")


if __name__ == "__main__":
    main()
