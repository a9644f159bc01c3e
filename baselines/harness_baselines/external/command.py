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
from typing import ClassVar, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from harness.core import Candidates, Conversation, HarnessError, Plan, Prediction, StageContext, Task
from harness.languages import LANGUAGES
from harness.predictions import entry
from harness.predictions.replies.summary import summaries_in
from harness.support.files import file_digest
from harness.support.parallel import batched
from harness.support.redaction import answer_scrubber, scrubber, shown_command
from harness.support.text import one_line
from harness_baselines.external.concurrent import Failed, concurrently
from harness_baselines.external.prompts import repair_request
from harness_baselines.external.settings import Repairs
from harness_baselines.settings import Settings
from harness_baselines.system import Setup


class CommandSettings(Settings):
    NO_EFFECT: ClassVar[set[str]] = {"concurrency", "batch_size"}

    OPTIONAL: ClassVar[set[str]] = {"repairs"}

    model: str = Field(default="", min_length=1)
    """The command line that follows the colon in the system's name"""
    jsonl: bool = False
    """Send batches of JSON Lines instead of one function at a time"""
    batch_size: PositiveInt = 64
    """With jsonl, the lines of one call"""
    sampled: bool = False
    """Its lists of candidates are samples, for pass@k, rather than ranked"""
    repairs: Repairs = 0
    """How often a wrong translation is sent back, with the compiler's message or a counterexample"""
    failures: Literal["stop", "wrong"] = "stop"
    """Whether a call that fails must be repeated, or is a wrong answer"""
    concurrency: PositiveInt = 1
    """Calls at once"""
    timeout: PositiveFloat = 600
    """Seconds for one call"""

    def needs(self) -> dict[str, tuple[bool, str]]:
        return dict.fromkeys(("sampled", "batch_size"), (self.jsonl, "jsonl=true")) | {
            "repairs": (not self.sampled, "sampled=false")
        }


def command(setup: Setup[CommandSettings]) -> Plan:
    settings = setup.settings
    try:
        line = shlex.split(settings.model)
    except ValueError as error:
        raise HarnessError(f"Cannot read the command: {error}.") from None
    if not line or not (found := shutil.which(line[0])):
        raise HarnessError(f"The program {shown_command(''.join(line[:1]))!r} is not found, or is not executable.")
    files = [file_digest(Path(each)) for each in (found, *line[1:]) if os.path.isfile(each)]  # noqa: PTH113

    def answer(context: StageContext, sources: Sequence[Conversation]) -> Iterator[tuple[int, Prediction]]:
        program = _Program(line, settings, setup.task, setup.seed)
        batches = batched(range(len(sources)), settings.batch_size if settings.jsonl else 1)
        try:
            for rows, answers in concurrently(
                lambda rows: program.answer([sources[row] for row in rows]), batches, settings.concurrency
            ):
                yield from zip(rows, answers, strict=True)
        finally:
            program.stop()

    return Plan(
        None,
        lambda context, sources: answer(context, list(map(Conversation, sources))),
        setup.identity | {"command": files},
        sampled=settings.sampled,
        opaque=True,
        repairs=settings.repairs,
        repair=answer,
    )


class _Program:
    def __init__(self, line: Sequence[str], settings: CommandSettings, task: Task, seed: int) -> None:
        self.line, self.settings, self.task = line, settings, task
        self.facts = {"language": task.language, "target": task.target or "english", "seed": str(seed)}
        self.scrubbed = scrubber("command:", {"model": settings.model})
        self.scrubbed_answer = answer_scrubber("command:", {"model": settings.model})
        self.suffix = LANGUAGES[task.language].suffixes[0] if task.language in LANGUAGES else f".{task.language}"
        self.running: set[subprocess.Popen[bytes]] = set()

    def answer(self, sources: Sequence[Conversation]) -> list[Prediction]:
        try:
            if not self.settings.jsonl:
                return [self._prediction([self._run(self._as_text(sources[0])).rstrip()])]
            output = self._run("".join(json.dumps(self._as_row(each)) + "\n" for each in sources))
            return list(map(self._prediction, _parsed(output, len(sources))))
        except Failed as failure:
            if self.settings.failures == "stop":
                raise Failed(f"{failure} With --set failures=wrong, that is a wrong answer.") from None
            return [Prediction([""], {"failure": str(failure)})] * len(sources)

    def _as_text(self, conversation: Conversation) -> str:
        turns = (f"\n{reply}\n\n{repair_request(feedback, self.task)}\n" for reply, feedback in conversation.turns)
        return "".join([conversation.source, "\n", *turns])

    def _as_row(self, conversation: Conversation) -> dict[str, object]:
        attempts = [{"prediction": reply, "feedback": feedback} for reply, feedback in conversation.turns]
        return {"source": conversation.source, **self.facts} | ({"attempts": attempts} if attempts else {})

    def _prediction(self, replies: Candidates) -> Prediction:
        replies = list(map(self.scrubbed_answer, replies))
        return Prediction(replies) if self.task.target else summaries_in(replies)

    def stop(self) -> None:
        for process in list(self.running):
            _kill(process)

    def _run(self, text: str) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, f"source{self.suffix}")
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
