"""Verdicts for candidates: placed in their scripts, run on all cores, and cached by content."""

import json
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import psutil
from loky import cpu_count

from harness.core import ExecutionOptions, fingerprint, one_line
from harness.execution import sandbox
from harness.execution.cpp import Cpp
from harness.execution.jvm import Jvm
from harness.execution.limits import Limits
from harness.execution.python import Python
from harness.execution.toolchain import Execution, Toolchain, ToolchainError
from harness.execution.worker import Worker
from harness.languages import LANGUAGES, scripts
from harness.languages.errors import Phase, classify
from harness.terminal import progress

T = TypeVar("T")
R = TypeVar("R")

RULES = 2
"""Part of every cached verdict's key. Raise it when a candidate could get another verdict."""

TOOLCHAINS: dict[str, Callable[[Limits, bool], Toolchain]] = {"java": Jvm, "python": Python, "cpp": Cpp}
_DIAGNOSTIC_LENGTH = 2000
_PROOFS = {
    "python": (
        'def f_gold(x): return 7\n#TOFILL\nprint("#Results: %i, 1" % (f_filled(0) == f_gold(0)))',
        "def f(x): return int(np.sum([x, 7]))",
    ),
    "java": (
        "class Proof { static int f_gold(int x) { return 7; }\n//TOFILL\npublic static void main(String[] a) { "
        'System.out.println("#Results:" + (f_filled(0) == f_gold(0) ? 1 : 0) + ", 1"); } }',
        "static int f(int x) { return new javafx.util.Pair<>(7, x).getKey(); }",
    ),
    "cpp": (
        "#include <bits/stdc++.h>\nint f_gold(int x) { return 7; }\n//TOFILL\n"
        'int main() { printf("#Results: %d, 1", f_filled(0) == f_gold(0)); }',
        "int f(int x) { std::vector<int> v(7, x); v.push_back(7); return v.back(); }",
    ),
}
"""A script and a correct candidate, which uses what the toolchain provides to candidates."""


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["success", "failure", "error", "timeout"]
    category: str | None = None
    phase: Phase | None = None
    subtype: str | None = None
    diagnostic: str = ""
    retried: bool = False
    """It passed only on the type-mismatch retry."""
    first_outcome: str | None = None
    """If so, its outcome before that."""
    identical: bool = False
    """It passed, without being run, as a token-for-token copy of the reference."""


@dataclass(frozen=True)
class Job:
    script: str
    candidates: Sequence[str]
    """Plain code, best first."""
    names: Sequence[str] = ()
    """What the entry function is likely called."""


class Judge:
    def __init__(self, language: str, options: ExecutionOptions, limits: Limits | None = None) -> None:
        if options.sandboxed and (obstacle := sandbox.obstacle()):
            raise ToolchainError(
                f"Generated code cannot be sandboxed here: {obstacle}. --no-sandbox runs it with your own rights."
            )
        self.language, self.options, self.limits = language, options, limits or Limits()
        self.toolchain = TOOLCHAINS[language](self.limits, options.sandboxed)
        self._workers: dict[int, Worker] = {}
        self._lock, self._thread = threading.Lock(), threading.local()
        self._prepared = self._closing = False

    def judge(self, jobs: Sequence[Job]) -> list[list[Verdict]]:
        """For each job, the verdicts of its candidates up to the first that succeeds."""
        return self.map(self._until_success, jobs, f"Running {self.language}")

    def map(self, function: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
        """On all workers at once. `function` may call `execute`."""
        results = []
        with self._threads() as threads, progress(title, len(items)) as update:
            for result in threads.map(function, items):
                results.append(result)
                update(len(results))
        return results

    def execute(self, program: str, reference: str | None = None) -> Execution:
        execution = self._worker().execute(program, reference)
        if execution.ending.exceeded == "wall time":
            self._thread.stalled = True
        return execution

    def cached(self, kind: str, key: Sequence[Any], compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """A result is not kept if any program behind it met the wall limit: that may have been the machine's fault."""
        setting = RULES, self.toolchain.version, astuple(self.limits), self.options.sandboxed
        digest = fingerprint([setting, *key])
        path: Path = self.options.cache_dir / kind / digest[:2] / f"{digest[2:32]}.json"
        with suppress(OSError, ValueError):  # A half-written entry is a miss.
            return json.loads(path.read_bytes())
        self._thread.stalled = False
        text = json.dumps(compute())
        if not self._thread.stalled:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return json.loads(text)

    def prove(self) -> None:
        with self._threads() as threads:
            threads.submit(self._worker).result()

    @contextmanager
    def _threads(self) -> Iterator[ThreadPoolExecutor]:
        """Each thread drives one worker, which starts when the thread first has something to run."""
        workers = self.options.workers or max(1, min(cpu_count(), psutil.virtual_memory().total >> 31))
        threads = ThreadPoolExecutor(workers)
        self._closing = False
        try:
            yield threads
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            with self._lock:
                self._closing = True
            while self._workers:
                self._workers.popitem()[1].close()
            threads.shutdown()

    def _worker(self) -> Worker:
        with self._lock:
            if self._closing:
                raise ToolchainError("The run was stopped.")
            if worker := self._workers.get(threading.get_ident()):
                return worker
            if not self._prepared:
                self.toolchain.prepare(self.options.cache_dir)
                self._prepared = True
            worker = self._workers[threading.get_ident()] = Worker(self.toolchain, self.limits)
        verdict = self.verdict(worker.execute(LANGUAGES[self.language].program(*_PROOFS[self.language], []), None))
        if verdict.outcome != "success":
            fault = one_line(verdict.diagnostic)[-400:]
            raise ToolchainError(f"{self.toolchain.version} cannot run a correct program: {fault}")
        return worker

    def _until_success(self, job: Job) -> list[Verdict]:
        verdicts = []
        for code in job.candidates:
            verdicts.append(self._cached(job, code))
            if verdicts[-1].outcome == "success":
                break
        return verdicts

    def _cached(self, job: Job, code: str) -> Verdict:
        return Verdict(**self.cached("verdicts", [job.script, code, job.names], lambda: asdict(self._run(job, code))))

    def _run(self, job: Job, code: str) -> Verdict:
        language = LANGUAGES[self.language]
        reference = language.reference_program(job.script)
        verdict = self.verdict(self.execute(language.program(job.script, code, job.names), reference))
        retry = verdict.outcome != "success" and language.retry_program(job.script, code, job.names)
        if retry and (second := self.verdict(self.execute(retry, reference))).outcome == "success":
            return replace(second, retried=True, first_outcome=verdict.outcome, diagnostic=verdict.diagnostic)
        return verdict

    def verdict(self, execution: Execution) -> Verdict:
        compiled, ending = execution
        phase: Phase = "runtime" if compiled else "compilation"
        if ending.exceeded:
            message = f"Stopped at the limit on {ending.exceeded}."
            if category := {"CPU time": "CpuTime", "wall time": "WallTime"}.get(ending.exceeded):
                return Verdict("timeout", category, diagnostic=message)
            return Verdict("error", "ResourceLimit", phase, ending.exceeded, message)
        if compiled and (counts := scripts.result(ending.stdout)):
            message = "{} of {} inputs passed.".format(*counts)
            if counts[0] == counts[1]:
                return Verdict("success", diagnostic=message)
            return Verdict("failure", "WrongOutput", diagnostic=message)
        diagnostic = scripts.public(ending.stderr).strip()
        if ending.status and ending.status < 0 and "terminate called" not in diagnostic:
            names = {-number.value: number.name for number in signal.Signals}
            diagnostic = f"{diagnostic}\nKilled by {names.get(ending.status, 'a signal')}.".strip()
        diagnostic = diagnostic or "Ended before the test did."
        category, subtype = classify(LANGUAGES[self.language].ERROR_RULES, phase, diagnostic)
        shown = diagnostic[-_DIAGNOSTIC_LENGTH:] if compiled else diagnostic[:_DIAGNOSTIC_LENGTH]
        return Verdict("error", category, phase, subtype, shown)
