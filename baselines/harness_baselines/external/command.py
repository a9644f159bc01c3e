"""An outside program. It is the user's own, so it runs with the user's rights; what it writes is sandboxed."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.core import Candidates, HarnessError, Plan, Prediction, Task, Workspace, one_line
from harness.files import file_digest
from harness.languages import as_plain
from harness.parallel import batched
from harness.predictions import entry
from harness.predictions.replies.summary import summaries_in
from harness.redaction import answer_scrubber, scrubber, shown_command
from harness_baselines.configured import Job
from harness_baselines.external.concurrent import Failed, concurrently
from harness_baselines.settings.external import CommandSettings

_SUFFIXES = {"python": "py", "ruby": "rb", "javascript": "js"}


def command(job: Job[CommandSettings]) -> Plan:
    settings = job.settings
    try:
        line = shlex.split(settings.model)
    except ValueError as error:
        raise HarnessError(f"Cannot read the command: {error}.") from None
    if not line or not (found := shutil.which(line[0])):
        raise HarnessError(f"The program {shown_command(''.join(line[:1]))!r} is not found, or is not executable.")
    files = [file_digest(Path(each)) for each in (found, *line[1:]) if os.path.isfile(each)]  # noqa: PTH113

    def predict(work: Workspace, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        program = _Program(line, settings, job.task, job.seed)
        batches = batched(range(len(sources)), settings.batch_size if settings.jsonl else 1)
        try:
            for rows, answers in concurrently(
                lambda rows: program.answer([sources[row] for row in rows]), batches, settings.concurrency
            ):
                yield from zip(rows, answers, strict=True)
        finally:
            program.stop()

    return Plan(None, predict, job.identity | {"command": files}, sampled=settings.sampled, opaque=True)


class _Program:
    def __init__(self, line: Sequence[str], settings: CommandSettings, task: Task, seed: int) -> None:
        self.line, self.settings, self.task = line, settings, task
        self.facts = {"language": task.language, "target": task.target or "english", "seed": str(seed)}
        self.scrubbed = scrubber("command:", {"model": settings.model})
        self.scrubbed_answer = answer_scrubber("command:", {"model": settings.model})
        self.running: set[subprocess.Popen[bytes]] = set()

    def answer(self, sources: Sequence[str]) -> list[Prediction]:
        texts = [as_plain(self.task.language, source) if self.task.target else source for source in sources]
        try:
            if not self.settings.jsonl:
                return [self._prediction([self._run(texts[0] + "\n").rstrip()])]
            output = self._run("".join(json.dumps({"source": text, **self.facts}) + "\n" for text in texts))
            return list(map(self._prediction, _parsed(output, len(texts))))
        except Failed as failure:
            if self.settings.failures == "stop":
                raise Failed(f"{failure} With --set failures=wrong, that is a wrong answer.") from None
            return [Prediction([""], {"failure": str(failure)})] * len(texts)

    def _prediction(self, replies: Candidates) -> Prediction:
        replies = list(map(self.scrubbed_answer, replies))
        return Prediction(replies) if self.task.target else summaries_in(replies)

    def stop(self) -> None:
        for process in list(self.running):
            _kill(process)

    def _run(self, text: str) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, f"source.{_SUFFIXES.get(self.task.language, self.task.language)}")
            file.write_bytes(text.encode(errors="replace"))
            line = list(self.line)
            for name, value in {**self.facts, "file": str(file)}.items():
                line = [word.replace(f"{{{name}}}", value) for word in line]
            pipe = subprocess.PIPE
            with (
                file.open("rb") as given,
                _process_group() as guard,
                subprocess.Popen(line, stdin=given, stdout=pipe, stderr=pipe, process_group=guard.pid) as process,
            ):
                self.running.add(guard)
                try:
                    output, errors = process.communicate(timeout=self.settings.timeout)
                except subprocess.TimeoutExpired:
                    _kill(guard)
                    raise Failed(f"{line[0]} took over {self.settings.timeout:g} seconds.") from None
                finally:
                    self.running.discard(guard)
        if process.returncode:
            cause = one_line(self.scrubbed(errors.decode(errors="replace")))[-300:]
            raise Failed(f"{line[0]} exited with {process.returncode}: {cause}")
        return output.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


@contextmanager
def _process_group() -> Iterator[subprocess.Popen[bytes]]:
    """Its leader kills it if the harness dies, which closes the leader's input."""
    with subprocess.Popen(["/bin/sh", "-c", "read line || kill -9 0"], stdin=subprocess.PIPE, process_group=0) as guard:
        try:
            yield guard
        finally:
            guard.kill()


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def _parsed(output: str, count: int) -> list[Candidates]:
    try:
        values = [json.loads(line) for line in output.split("\n") if line.strip()]
        answers = [
            entry(None, each["prediction"] if isinstance(each, dict) else each, "").candidates or [""]
            for each in values
        ]
    except (ValueError, LookupError, RecursionError, HarnessError):
        raise Failed(
            "Each line of output must be a JSON string, a list of them, or an object with `prediction`."
        ) from None
    if len(answers) != count:
        raise Failed(f"It wrote {len(answers)} lines for {count}.")
    return answers
